import SchemaIR

// Unique constraints, indexes and sort orders: the keys whose values name properties.
extension SchemaDraft {
    func readConstraints() {
        for mixin in mixins { readMarks(of: mixin) }
        for entity in entities {
            readMarks(of: entity, besides: groups("unique", of: entity), groups("indexes", of: entity))
            for side in entity.relationships { readOrder(of: side) }
        }
    }

    /// Reads `unique` and `indexed` on attributes.
    private func readMarks(
        of holder: AttributeHolder, besides listedUniques: [[SortKey]] = [], _ listedIndexes: [[SortKey]] = []
    ) {
        var (uniques, indexes): ([[SortKey]], [[SortKey]]) = (listedUniques, listedIndexes)
        for attribute in holder.attributes where attribute.keys.entries.count > 1 {
            if isMarked("unique", attribute) { uniques.append([SortKey(attribute.name)]) }
            if isMarked("indexed", attribute) { indexes.append([SortKey(attribute.name)]) }
            if attribute.isTransient { checkTransient(attribute) }
        }
        holder.uniques = canonical(uniques).map { $0.map(\.property) }
        holder.indexes = canonical(indexes)
    }

    /// Neither the order in which constraints are written, nor writing one twice, means anything.
    private func canonical(_ groups: [[SortKey]]) -> [[SortKey]] {
        if groups.count < 2 { return groups }
        return Set(groups).sorted { $0.map(\.spelling).lexicographicallyPrecedes($1.map(\.spelling)) }
    }

    private func isMarked(_ key: String, _ attribute: AttributeDraft) -> Bool {
        guard attribute.keys.flag(key), let entry = attribute.keys.entry(key) else { return false }
        checkUse(of: attribute, in: key, at: entry.position)
        return true
    }

    private func groups(_ key: String, of entity: EntityDraft) -> [[SortKey]] {
        (entity.keys[key]?.items ?? []).map { sortKeys($0, in: key, of: entity) }
    }

    private func readOrder(of side: RelationshipDraft) {
        guard let node = side.keys["orderBy"], let destination = entity(named: side.destination),
            case .many(.arrival, let minCount, let maxCount) = side.cardinality
        else { return }
        let keys: [SortKey] = sortKeys(node, in: "orderBy", of: destination)
        side.cardinality = .many(order: .sorted(keys), minCount: minCount, maxCount: maxCount)
    }

    private func sortKeys(_ list: YAMLNode, in use: String, of entity: EntityDraft) -> [SortKey] {
        if list.items.isEmpty {
            log.report(
                .invalidValue, "'\(use)' names no property here", at: list.position, fix: "name one, or remove this")
        }
        var keys: [SortKey] = []
        var named: Set<String> = []
        for node in list.items {
            guard let text = node.text(for: "a property in '\(use)'", log: log) else { continue }
            let key: SortKey = SortKey(spelling: text)
            guard let property = entity.property(named: key.property) else {
                reportUnknownProperty(key.property, of: entity, at: node)
                continue
            }
            refer(to: property, in: node)
            if !named.insert(key.property).inserted {
                log.report(
                    .invalidKeyProperty, "'\(key.property)' is named twice in one list of '\(use)'", at: node.position,
                    fix: "remove the second")
                continue
            }
            if key.isDescending, use == "unique" {
                log.report(
                    .invalidKeyProperty, "a unique constraint has no direction", at: node.position,
                    fix: "remove the '-'")
            }
            if key.isNatural { checkNaturalOrder(of: property, in: use, at: node.position) }
            checkUse(of: property, in: use, at: node.position)
            keys.append(key.renamed(property.name))
        }
        return keys
    }

    private func checkNaturalOrder(of property: Draft, in use: String, at position: SourcePosition) {
        if use != "orderBy" {
            log.report(
                .invalidKeyProperty, "'\(use)' cannot use the natural order, which only 'orderBy' has", at: position,
                fix: "remove '.natural', and give '\(property.path)' the key 'ignoring: [case, accents]'")
        } else if let type = (property as? AttributeDraft)?.type, type.scalar != .string {
            log.report(
                .invalidKeyProperty, "only a String has a natural order, and '\(property.path)' is \(type.spelling)",
                at: position, fix: "remove '.natural'")
        }
    }

    private func reportUnknownProperty(_ name: String, of entity: EntityDraft, at node: YAMLNode) {
        guard !entity.lineage.contains(where: \.isIncomplete) else { return }
        let advice: String =
            node.boolean == true
            ? "list the properties, as in [[a, b]]"
            : "name one of its properties, with a leading '-' for descending order"
        log.report(
            .unknownProperty, "'\(entity.name)' has no property \(name.quotedForMessage)", at: node.position,
            fix: log.suggestion(for: name, among: entity.lineage.flatMap(\.members).map(\.name), otherwise: advice))
    }

    private func checkUse(of property: Draft, in use: String, at position: SourcePosition) {
        var obstacle: String?
        if let attribute = property as? AttributeDraft {
            if use == "unique" { checkOnUpdate(ofUnique: attribute, at: position) }
            if let type = attribute.type, type.isStructured { obstacle = "is stored as JSON" }
            if attribute.isTransient { obstacle = "is transient" }
        } else if let side = property as? RelationshipDraft, side.isToMany || use == "orderBy" {
            obstacle = side.isToMany ? "is a to-many" : "is a relationship"
        }
        guard let obstacle else { return }
        log.report(
            .invalidKeyProperty, "'\(use)' cannot use '\(property.path)', which \(obstacle)", at: position,
            fix: "use a stored attribute of a built-in or enum type" + (use == "orderBy" ? "" : ", or a to-one"),
            notes: property.position.line == position.line ? [] : [property.note()])
    }

    private func checkTransient(_ attribute: AttributeDraft) {
        if attribute.type?.isOptional == false, attribute.keys["default"] == nil, !attribute.keys.hasStrayContent {
            log.report(
                .invalidTransient, "transient '\(attribute.path)' would have no value in a fetched object",
                at: attribute.position, fix: "give it a default, or make it optional")
        }
        if !attribute.bounds.isEmpty {
            log.report(
                .invalidTransient, "transient '\(attribute.path)' is never saved, so its bounds would never be checked",
                at: attribute.position, fix: "remove the bounds, or 'transient'")
        }
    }
}
