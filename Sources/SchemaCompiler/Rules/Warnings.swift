import SchemaIR

// What is legal, but is seldom what its author meant.
extension SchemaDraft {
    func warnOfLikelyMistakes() {
        let sides: [RelationshipDraft] = entities.flatMap(\.relationships).filter { $0.destination != nil }
        let cascades: [String?: [RelationshipDraft]] = Dictionary(
            grouping: sides.filter { $0.deleteRule == .cascade || $0.deletesOrphans }, by: \.destination)
        let holders: [String: Int] = holderCounts(sides)
        for side in sides {
            warnOfCascade(side)
            warnOfOneWayCascade(side, holders: holders)
            warnOfNoAction(side)
            warnOfMinCount(side, cascades: cascades[side.destination] ?? [])
        }
        for entity in entities {
            warnOfID(of: entity)
            warnOfUniqueMistakes(in: entity)
        }
        warnOfSystemTypeNames()
        warnOfAbstractDestinations()
    }

    private func warnOfCascade(_ side: RelationshipDraft) {
        guard side.deleteRule == .cascade, let inverse = side.inverse, inverse.isToMany else { return }
        let (owner, destination): (String, String) = (side.owner ?? "", side.destination ?? "")
        if side.isToMany {
            side.warn(
                .cascadeManyToMany,
                "deleting one \(owner) deletes every \(destination) in '\(side.path)', even those that others share",
                at: side.position(of: "deleteRule"),
                fix: side.deletesOrphans
                    ? "remove the rule, since 'deleteOrphans' deletes those that no other \(owner) holds"
                    : "remove the rule, so that they are only unlinked",
                notes: [inverse.note("makes this a many-to-many")], remedies: [side.removing("deleteRule")])
        } else {
            side.warn(
                .cascadeToParent,
                "deleting one \(owner) deletes the \(destination) in '\(side.path)', which may have other '\(inverse.name)'",
                at: side.position(of: "deleteRule"),
                fix: "a rule acts when its own entity is deleted, so move it to '\(inverse.path)'",
                notes: [inverse.note("is the parent's side")], remedies: [side.removing("deleteRule")])
        }
    }

    /// How many relationships can hold an object of each entity.
    private func holderCounts(_ sides: [RelationshipDraft]) -> [String: Int] {
        let direct: [String?: [RelationshipDraft]] = Dictionary(grouping: sides, by: \.destination)
        var counts: [String: Int] = [:]
        for entity in entities {
            let own: Int = direct[entity.name]?.count ?? 0
            counts[entity.name, default: 0] += own
            for ancestor in entity.lineage.dropFirst() {
                counts[ancestor.name, default: 0] += own
                counts[entity.name, default: 0] += direct[ancestor.name]?.count ?? 0
            }
        }
        return counts
    }

    /// The cascade spares what its own relationship still holds, so only other relationships can lose an object by it.
    private func warnOfOneWayCascade(_ side: RelationshipDraft, holders: [String: Int]) {
        guard side.deleteRule == .cascade, side.inverse == nil, !side.isInverseUnknown,
            let owner = entity(named: side.owner), let destination = entity(named: side.destination),
            !destination.isIncomplete, holders[destination.name] != 1,
            side.isToMany || !owner.uniques.contains([side.name])
        else { return }
        side.warn(
            .cascadeOneWay,
            "deleting one \(owner.name) deletes \(side.isToMany ? "every" : "the") \(destination.name) in "
                + "'\(side.path)', which is one-way, even if another relationship holds it",
            at: side.position(of: "deleteRule"),
            fix: "add a to-one inverse to '\(destination.name)', so that each has one owner")
    }

    private func warnOfNoAction(_ side: RelationshipDraft) {
        guard side.deleteRule == .noAction, !side.deletesOrphans else { return }
        side.warn(
            .noAction,
            "'\(side.path)' leaves its destinations to the caller, and save() throws while one points at a deleted object",
            at: side.position(of: "deleteRule"), fix: "use nullify, cascade or deny",
            remedies: ["nullify", "cascade", "deny"].map { side.setting("deleteRule", to: $0) })
    }

    /// A count on members that only their owner deletes is the ordinary use, and gets no warning.
    private func warnOfMinCount(_ side: RelationshipDraft, cascades: [RelationshipDraft]) {
        guard let minCount = side.relationship?.minCount, minCount > 0, !side.isInverseUnknown else { return }
        let (owner, destination): (String, String) = (side.owner ?? "", side.destination ?? "")
        let place: SourcePosition = side.position(of: "minCount")
        if side.deleteRule == .deny {
            return side.warn(
                .minCountBlocksDelete, "'\(side.path)' is never empty and denies, so deleting a saved \(owner) fails",
                at: place, fix: "remove 'minCount', or choose another delete rule")
        }
        if let inverse = side.inverse, inverse.deleteRule != .nullify, inverse.deleteRule != .noAction { return }
        // An object that loses its last owner is deleted, so it is never saved with none.
        if side.inverse?.deletesOrphans == true, minCount == 1 { return }
        let effect: String = "fails when it leaves '\(side.path)' with fewer than \(minCount)"
        if side.deleteRule != .cascade, !side.deletesOrphans {
            side.warn(
                .minCountBlocksDelete, "deleting one \(destination) \(effect)", at: place,
                fix: "remove 'minCount', or say what should happen with a rule on the inverse",
                notes: side.inverse.map { [$0.note("is the inverse")] } ?? [])
        } else if let other = cascades.first(where: { $0 !== side }) {
            side.warn(
                .minCountBlocksDelete, "deleting one \(other.owner ?? "") \(effect)", at: place,
                fix: "remove 'minCount', or the other \(other.deleteRule == .cascade ? "cascade" : "'deleteOrphans'")",
                notes: [other.note("also deletes \(destination) objects")])
        }
    }
}
