import SchemaIR

// Unique constraints that refuse more than their author is likely to have meant.
extension SchemaDraft {
    func warnOfUniqueMistakes(in entity: EntityDraft) {
        warnOfFlatList(in: entity)
        for keys in entity.uniques where keys.count == 1 {
            guard let attribute = entity.property(named: keys[0]) as? AttributeDraft,
                case .constant(let value) = attribute.defaultValue, value != .null
            else { continue }
            let isMistakenForUUID: Bool = value == .string("random")
            attribute.warn(
                .uniqueDefault,
                "'\(attribute.path)' is unique, so only one object can have its default"
                    + (isMistakenForUUID ? ", which is the word 'random'" : ""),
                at: attribute.position(of: "default"),
                fix: isMistakenForUUID
                    ? "write 'default: \(DefaultValue.newUUIDText)' for the text of a new UUID in each object"
                    : "remove the default",
                remedies: [
                    isMistakenForUUID
                        ? attribute.setting("default", to: DefaultValue.newUUIDText) : attribute.removing("default")
                ])
        }
    }

    private func warnOfFlatList(in entity: EntityDraft) {
        guard let items = entity.keys["unique"]?.items, items.count > 1, items.allSatisfy({ $0.kind == .scalar }) else {
            return
        }
        let names: [String] = items.map { YAMLText.scalar($0.text) }
        let together: String = "[\(YAMLText.list(names))]"
        let apart: String = YAMLText.list(names.map { "[\($0)]" })
        entity.warn(
            .flatUnique, "this makes each of the \(names.count) properties unique by itself, not their combination",
            at: entity.position(of: "unique"),
            fix: "write \(together) for one constraint on them together, or \(apart) for one on each",
            remedies: [together, apart].map { entity.setting("unique", to: $0) })
    }
}
