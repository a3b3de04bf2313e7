import SchemaIR

// A property named `id` reads as the object's identity, so it should be fit for that.
extension SchemaDraft {
    func warnOfID(of entity: EntityDraft) {
        guard let id = entity.members.first(where: { $0.swiftName == "id" }), !id.keys.hasStrayContent else { return }
        func warnOfHidden(_ reason: String, fix: String, notes: [Diagnostic.Note] = []) {
            id.warn(
                .hiddenID, "Identifiable code, such as a list, does not see '\(id.path)', since \(reason)",
                at: id.position, fix: fix, notes: notes)
        }
        guard let attribute = id as? AttributeDraft else {
            return warnOfHidden("it is a relationship", fix: "rename it")
        }
        guard let type = attribute.type else { return }
        if case .external = type.leaf {
            warnOfHidden("an external type may not be Hashable", fix: "give it a built-in or enum type, or rename it")
        } else if let root = entity.lineage.last, root !== entity {
            // An ancestor's own `id` makes this one a duplicate, which is an error already.
            guard !entity.lineage.dropFirst().flatMap(\.members).contains(where: { $0.swiftName == "id" }) else {
                return
            }
            warnOfHidden(
                "'\(entity.name)' inherits its identity from '\(root.name)'",
                fix: "declare 'id' on '\(root.name)', or rename it", notes: [root.note("is the root entity")])
        } else {
            warnOfWeakID(attribute, type, of: entity)
        }
    }

    private func warnOfWeakID(_ id: AttributeDraft, _ type: ValueType, of entity: EntityDraft) {
        let isUnique: Bool = entity.uniques.contains([id.name]) || id.keys["unique"].map { $0.boolean == nil } == true
        guard type.isOptional || !isUnique else { return }
        let lacks: [String] = (type.isOptional ? ["required"] : []) + (isUnique ? [] : ["unique"])
        var steps: [String] = type.isOptional ? ["remove the '?'"] : []
        if type.isStructured { steps.append("give it a built-in or enum type") }
        if id.isTransient { steps.append("remove 'transient'") }
        if !isUnique { steps.append("add 'unique: true'") }
        id.warn(
            .weakID, "'\(id.path)' identifies objects in lists, but is not \(Spelling.list(lacks))", at: id.position,
            fix: Spelling.list(steps, joinedBy: "and") + ", or rename it",
            remedies: steps.count == 1 && !isUnique ? [id.setting("unique", to: "true")] : [])
    }
}
