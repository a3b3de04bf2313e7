// Edits that cannot be made. A setter cannot throw, so they fail a save.
extension PersistentObject {
    /// Fails the next save if the object has no row to take an edit, unless the app deleted it itself.
    @discardableResult
    final func refusesEdit(at slot: Int) -> Bool {
        guard let absence = node.rarities?.absence else { return false }
        let property: Property = node.entity.properties[slot]
        graph?.lose(PersistenceError(.editToMissingObject, at: property, "was edited on \(absence.rawValue)"))
        return true
    }

    /// Fails every save until the link is taken back.
    final func refuse(_ other: PersistentObject, _ side: Side, _ kind: PersistenceError.Kind, _ text: String) {
        node.rare.refusals.append((side.slot, ObjectIdentifier(other.node), PersistenceError(kind, at: side, text)))
        graph?.touch(node)
        graph?.deliverNotices()
    }

    /// Takes back the refused links of a relationship, or only the one to `member`.
    final func withdrawRefusals(of side: Side, to member: Node? = nil) {
        withdraw(side, of: node, to: member)
        guard let refusers = graph?.refusers[ObjectIdentifier(node)], let inverse = side.inverse else { return }
        for other in refusers where (member == nil || member === other) && other.entity.has(inverse) {
            withdraw(inverse, of: other, to: node)
        }
    }

    private func withdraw(_ side: Side, of holder: Node, to other: Node?) {
        guard let rarities = holder.rarities else { return }
        let count: Int = rarities.refusals.count
        let target: ObjectIdentifier? = other.map(ObjectIdentifier.init)
        rarities.refusals.removeAll { $0.slot == side.slot && (target == nil || $0.other == target) }
        guard rarities.refusals.count < count else { return }
        // The main context can now save what was waiting.
        graph?.touch(holder)
        graph?.deliverNotices()
    }
}
