import SchemaIR

extension SchemaDraft {
    func readRelationship(_ entry: YAMLEntry, of owner: EntityDraft) -> RelationshipDraft {
        let keys: YAMLMapping = keys(of: entry, .relationship, Vocabulary.relationship, shortFor: "to")
        let side: RelationshipDraft = RelationshipDraft(.relationship, entry, keys: keys, owner: owner.name, log: log)
        side.deleteRule = keys["deleteRule"] != nil ? keys.choice("deleteRule") : keys.hasStrayContent ? nil : .nullify
        side.deletesOrphans = keys.flag("deleteOrphans")
        guard let node = keys.require("to", of: "'\(side.path)'", at: entry.position, example: "[Entity]"),
            let syntax = TypeSyntax(node, log: log)
        else { return side }
        side.likelyDestination =
            types[syntax.name]?.name ?? log.nearest(to: syntax.name, among: entities.map(\.name)) ?? syntax.name
        switch syntax.wrappers {
        case [], [.optional]:
            side.cardinality = syntax.wrappers.isEmpty ? .one : .optional
            rejectToManyKeys(of: side, destination: syntax.name)
        case [.array]: side.cardinality = readToMany(side)
        default:
            let name: String = syntax.name
            log.report(
                .invalidRelationship, "the destination of '\(side.path)' must be \(name), \(name)? or [\(name)]",
                at: node.position,
                fix: "write [\(name)] for a to-many: it may be empty, but is never nil and holds no nil")
            return side
        }
        side.destination = resolveEntity(syntax.name, in: syntax.node, for: side)?.name
        return side
    }

    func resolveEntity(_ name: String, in node: YAMLNode, for user: Draft) -> EntityDraft? {
        let position: SourcePosition = node.position
        if let type = types[name] { refer(to: type, in: node) }
        if let entity = entity(named: name) { return entity }
        if let mixin = types[name] as? MixinDraft {
            log.report(
                .unknownEntity, "'\(name)' is a mixin, not an entity", at: position,
                fix: user.kind == .entity
                    ? "write 'uses: [\(name)]' instead" : "name an entity, or an abstract parent of several",
                notes: [mixin.note()])
        } else if types[name] != nil || ScalarType(rawValue: name) != nil {
            log.report(
                .unknownEntity, "'\(name)' is a type of value, not an entity", at: position,
                fix: user.kind == .relationship ? "move '\(user.name)' under 'attributes'" : "name an entity",
                notes: types[name].map { [$0.note()] } ?? [])
        } else if !unreadWords.contains(name) {
            log.report(
                .unknownEntity, "unknown entity \(name.quotedForMessage)", at: position,
                fix: log.suggestion(
                    for: name, among: entities.map(\.name),
                    otherwise: "declare it under 'entities', in a file of schema '\(self.name)'"))
        }
        return nil
    }

    private func readToMany(_ side: RelationshipDraft) -> Cardinality {
        let isOrdered: Bool = side.keys.flag("ordered")
        let minCount: Int = side.keys.integer("minCount") ?? 0
        let maxCount: Int? = side.keys.integer("maxCount", atLeast: 1)
        if isOrdered, let sort = side.keys.entry("orderBy") {
            log.report(
                .invalidRelationship, "'\(side.path)' has both 'ordered' and 'orderBy'", at: sort.position,
                fix: "keep 'ordered' for an order that the user arranges, or 'orderBy' for a sorted one",
                remedies: [side.removing("orderBy"), side.removing("ordered")])
        }
        if let maxCount, minCount > maxCount {
            reportCrossed("minCount", "maxCount", of: side)
            return .many()
        }
        return .many(order: isOrdered ? .manual : .arrival, minCount: minCount, maxCount: maxCount)
    }

    private func rejectToManyKeys(of side: RelationshipDraft, destination: String) {
        for key in ["ordered", "orderBy", "minCount", "maxCount"] {
            guard let entry = side.keys.entry(key), entry.value.boolean != false else { continue }
            log.report(
                .invalidRelationship, "'\(key)' applies to a to-many, but '\(side.path)' is a to-one",
                at: entry.position,
                fix: "remove '\(key)', or write 'to: [\(destination)]'",
                remedies: [side.removing(key), side.setting("to", to: YAMLText.list([YAMLText.scalar(destination)]))])
        }
    }
}
