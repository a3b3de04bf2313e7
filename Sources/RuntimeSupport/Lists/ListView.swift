/// A to-many's members as the app sees them: in order, and without the deleted ones.
final class ListView {
    @exclusivity(unchecked) var positions: StablePositions = StablePositions()
    /// Whether the positions have all the list's members and no others, but for pending deletes.
    @exclusivity(unchecked) var isCurrent: Bool = false
    /// A count needs no order, so sorting waits for a member to be read. It then goes by the values at `sortStamp`.
    @exclusivity(unchecked) var needsSort: Bool = false
    @exclusivity(unchecked) var sortStamp: Int = 0

    /// One that can be counted without the app's positions moving.
    func copy() -> ListView {
        let copy = ListView()
        (copy.positions, copy.isCurrent, copy.needsSort, copy.sortStamp) = (positions, isCurrent, needsSort, sortStamp)
        return copy
    }

    func outdate() { isCurrent = false }

    func append(_ key: Int64, isLast: Bool) {
        if isCurrent, isLast, !needsSort { return positions.append(key) }
        if isCurrent, positions.isUnread {
            positions.append(key)
            needsSort = true
        } else {
            outdate()
        }
        positions.noteLinkChange()
    }
}
