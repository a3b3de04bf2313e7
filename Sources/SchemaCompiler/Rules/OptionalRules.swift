import SchemaIR

/// The rules of style that a project may ask for. They run on a schema that has no error.
struct OptionalRules {
    let schema: SchemaDraft

    func run() {
        let used: Set<String> = usedTypes()
        for type in schema.declared where type.kind != .external {
            // An entity's members include those of its mixins.
            let declarations: [Draft] = [type] + type.members.filter { $0.owner == type.name }
            if isOn(.naming, in: type) { declarations.forEach(checkCase) }
            if isOn(.missingDoc, in: type) { declarations.forEach(checkDoc) }
            if isOn(.redundantIndex, in: type), let entity = type as? EntityDraft { checkIndexes(of: entity) }
        }
        for type in schema.declared where !used.contains(type.name) && isOn(.unusedType, in: type) {
            reportUnused(type)
        }
    }

    /// A type's `silence` covers its members.
    private func isOn(_ rule: Rule, in type: TypeDraft) -> Bool { !type.isSilent(about: rule) }

    private func checkCase(of draft: Draft) {
        let isType: Bool = draft is TypeDraft
        let name: String = draft.swiftName
        let first: Character = name.first ?? " "
        guard (isType ? first.isLowercase : first.isUppercase) || name.utf8.contains(UInt8(ascii: "_")) else { return }
        let better: String = camelCased(name, startsUpper: isType)
        draft.warn(
            .naming, "the \(draft.kind.rawValue) '\(name)' is not in \(isType ? "Upper" : "lower")CamelCase",
            at: draft.position(of: "swiftName"), fix: "rename it to '\(better)', or write 'swiftName: \(better)'",
            remedies: [draft.setting("swiftName", to: YAMLText.scalar(better))])
    }

    /// `first_name`, `FIRST_NAME` and `FirstName` give `firstName`, and `URLPath` gives `urlPath`.
    private func camelCased(_ name: String, startsUpper: Bool) -> String {
        let isShouted: Bool = !name.contains(where: \.isLowercase)
        let joined: String = (isShouted ? name.lowercased() : name).split(separator: "_").map {
            $0.prefix(1).uppercased() + $0.dropFirst()
        }
        .joined()
        if startsUpper { return joined }
        let capitals: Int = joined.prefix(while: \.isUppercase).count
        let count: Int = capitals > 1 && joined.dropFirst(capitals).first?.isLowercase == true ? capitals - 1 : capitals
        return joined.prefix(count).lowercased() + joined.dropFirst(count)
    }

    private func checkDoc(of draft: Draft) {
        guard draft.naming.doc == nil, draft.kind != .enumCase else { return }
        draft.warn(
            .missingDoc, "the \(draft.kind.rawValue) '\(draft.path)' has no 'doc'", at: draft.position,
            fix: "add one, which becomes its comment in Swift")
    }

    /// The entities, and all that they reach.
    private func usedTypes() -> Set<String> {
        var used: Set<String> = Set(schema.entities.flatMap { [$0.name] + $0.mixins.map(\.name) })
        var pending: [AttributeDraft] = schema.entities.flatMap(\.attributes)
        while let attribute = pending.popLast() {
            guard let leaf = attribute.type?.leaf, leaf.scalar == nil, used.insert(leaf.spelling).inserted else {
                continue
            }
            pending += (schema.types[leaf.spelling] as? StructDraft)?.fields ?? []
        }
        return used
    }

    private func reportUnused(_ type: TypeDraft) {
        let message: String = "no entity uses the \(type.kind.rawValue) '\(type.name)'"
        // An external type has no keys, so it cannot take the advice to silence it.
        guard type.kind == .external else {
            return type.warn(.unusedType, message, at: type.position, fix: "remove it")
        }
        schema.log.report(.unusedType, message, at: type.position, fix: "remove it")
    }

    private func checkIndexes(of entity: EntityDraft) {
        for index in entity.indexes {
            guard let reason = redundancy(of: index, in: entity) else { continue }
            let spellings: [String] = index.map(\.spelling)
            let message: String = "the index [\(spellings.joined(separator: ", "))] of '\(entity.name)' \(reason)"
            if let listed = entity.keys["indexes"]?.items.first(where: { $0.items.map(\.text) == spellings }) {
                entity.warn(.redundantIndex, message, at: listed.position, fix: "remove it")
            } else if let attribute = entity.member(named: index[0].property) {
                // A mixin's index may be the only one in its other entities.
                let isShared: Bool = attribute.owner != entity.name
                if isShared, !attribute.keys.flag("unique") { continue }
                attribute.warn(
                    .redundantIndex, message, at: attribute.position(of: "indexed"), fix: "remove 'indexed'",
                    remedies: [attribute.removing("indexed")])
            }
        }
    }

    private func redundancy(of index: [SortKey], in entity: EntityDraft) -> String? {
        if index.count == 1, entity.property(named: index[0].property) is RelationshipDraft {
            return "repeats the one that every to-one has"
        }
        // SQLite reads an index in either direction.
        let reversed: [SortKey] = index.map { SortKey($0.property, isDescending: !$0.isDescending) }
        func covers(_ other: [SortKey]) -> Bool { other.starts(with: index) || other.starts(with: reversed) }
        for owner in entity.lineage {
            if let unique = owner.uniques.first(where: { covers($0.map { SortKey($0) }) }) {
                return "is covered by the unique constraint [\(unique.joined(separator: ", "))]"
            }
            if let other = owner.indexes.first(where: { covers($0) && (owner !== entity || $0.count > index.count) }) {
                let place: String = owner === entity ? "" : " of '\(owner.name)'"
                return "is covered by the index [\(other.map(\.spelling).joined(separator: ", "))]\(place)"
            }
        }
        return nil
    }
}
