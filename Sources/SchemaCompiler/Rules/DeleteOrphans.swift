import SchemaIR

// `deleteOrphans` makes one side of a link the owner of the other.
extension SchemaDraft {
    func checkDeleteOrphans() {
        var checked: Set<ObjectIdentifier> = []
        for side in entities.flatMap(\.relationships) where side.deletesOrphans && !side.isInverseUnknown {
            if let (message, fix) = obstacle(toOwningThrough: side) {
                report(side, message, fix: fix)
            } else if let inverse = side.inverse, checked.contains(ObjectIdentifier(inverse)) {
                report(
                    side,
                    "'\(side.path)' and its inverse '\(inverse.path)' both delete orphans, so each would own the other",
                    fix: "keep 'deleteOrphans' on the owner's side only")
            } else {
                checked.insert(ObjectIdentifier(side))
            }
        }
    }

    private func obstacle(toOwningThrough side: RelationshipDraft) -> (message: String, fix: String)? {
        if side.inverse === side {
            return (
                "'\(side.path)' is its own inverse, so neither end of a link is the owner",
                "remove 'deleteOrphans', or give it a separate inverse"
            )
        }
        if side.isToMany { return nil }
        let start: String = "'deleteOrphans' applies to a to-many or a one-to-one, but '\(side.path)' is"
        guard let inverse = side.inverse else {
            return (
                "\(start) a one-way to-one", "remove it, or add a to-one inverse to '\(side.destination ?? "")'"
            )
        }
        guard inverse.isToMany else { return nil }
        return (
            "\(start) a to-one whose inverse is a to-many",
            inverse.deletesOrphans ? "remove it" : "the owner's side deletes orphans, so move it to '\(inverse.path)'"
        )
    }

    private func report(_ side: RelationshipDraft, _ message: String, fix: String) {
        log.report(
            .invalidDeleteOrphans, message, at: side.keys.entry("deleteOrphans")?.position ?? side.position, fix: fix,
            notes: side.inverse.flatMap { $0 === side ? nil : [$0.note("is the inverse")] } ?? [],
            remedies: [side.removing("deleteOrphans")])
    }
}
