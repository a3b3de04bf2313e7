/// A to-many's members as the app sees them: in order, and without the deleted ones.
///
/// Positions must stay as they are until the app counts again. So the changes in between wait in a backlog, and the next
/// count costs in proportion to them, not to the length of the list.
final class ListView {
    @exclusivity(unchecked) var positions: StablePositions = StablePositions()
    /// What the positions lack of the list's changes, apart from pending deletes. It is nil where that is not known.
    @exclusivity(unchecked) private var backlog: [MemberChange]?
    /// How many keys at the end may be out of order. A count needs no order, so sorting waits for a member to be read. It
    /// then goes by the values at `sortStamp`.
    @exclusivity(unchecked) var unsortedCount: Int = 0
    @exclusivity(unchecked) var sortStamp: Int = 0

    /// Whether the positions have all the list's members and no others, but for pending deletes.
    var isCurrent: Bool { backlog?.isEmpty == true }
    var needsSort: Bool { unsortedCount > 0 }

    /// One that can be counted without the app's positions moving.
    func copy() -> ListView {
        let copy = ListView()
        (copy.positions, copy.backlog, copy.unsortedCount, copy.sortStamp) = (
            positions, backlog, unsortedCount, sortStamp
        )
        return copy
    }

    func outdate() { backlog = nil }

    /// Has some members sorted again, or given nil all of them.
    func unsort(_ keys: [Int64]?) {
        let count: Int = positions.keys.count
        if keys == nil { unsortedCount = count }
        for key in keys ?? [] where unsortedCount < count {
            guard let index = positions.keys.index(nearEitherEndOf: key) else { continue }
            positions.move(from: index - positions.keys.startIndex, to: count - 1)
            unsortedCount += 1
        }
    }

    func note(_ change: MemberChange) {
        // A loop that never counts must not keep a record of all its steps.
        if backlog?.count ?? 0 > max(16, positions.keys.count) { outdate() }
        backlog?.append(change)
    }

    func append(_ key: Int64, isLast: Bool) {
        if isCurrent, isLast, !needsSort { return positions.append(key) }
        if isCurrent, positions.isUnread {
            positions.append(key)
            unsortedCount += 1
        } else {
            note(.append(key))
        }
        positions.noteLinkChange()
    }

    /// Empties the backlog and returns it, or nil if going through the whole list is the only way or the quicker one.
    func takeBacklog() -> [MemberChange]? {
        guard let changes = backlog, !changes.isEmpty else {
            defer { backlog = [] }
            return backlog
        }
        backlog = []
        return changes.count(where: { $0.appendedKey == nil }) <= 16 ? changes : nil
    }

    /// Swaps provisional keys for saved ones, given how many the list has.
    func rekey(_ count: Int, by saved: SavedKeys) {
        guard let changes = backlog else { return }
        var positioned: Int = count
        for (offset, change) in changes.enumerated() {
            switch change {
            case .append(let key):
                backlog?[offset] = .append(saved[key])
                if key.isProvisional { positioned -= 1 }
            case .reorder(.place(let keys, let position), let formerCount):
                backlog?[offset] = .reorder(.place(keys.map { saved[$0] }, at: position), formerCount: formerCount)
            case .remove, .reorder(.arrange, _): return outdate()
            case .reorder: break
            }
        }
        positions.rekey(positioned, by: saved)
    }
}

/// One change to the members of a list.
enum MemberChange {
    case append(Int64)
    case remove(Int64)
    indirect case reorder(Reordering, formerCount: Int)

    var appendedKey: Int64? {
        if case .append(let key) = self { key } else { nil }
    }
}
