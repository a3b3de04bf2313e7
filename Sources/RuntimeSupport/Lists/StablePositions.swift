/// What each position of a list names: the member that stood there when the app last counted or iterated the list.
/// To-manys and live queries share it.
///
/// SwiftUI's `onDelete` gives offsets 0 and 1 of ABCDE, and the app deletes `list[0]` and then `list[1]`. Nothing has
/// counted in between, so the keys here are still ABCDE, and position 1 is still B. The next count renumbers to CDE.
///
/// Three more things renumber, so that a loop on one position advances:
/// - reading again a position whose member has since been deleted or unlinked;
/// - after a change of links or an insert, reading the position that was read just before it, or any if none was;
/// - a save or a rollback, which the `PositionClock` counts.
///
/// If the app does count between the two deletes, `list[1]` is C, though the loop probably means B. Every position after
/// a deleted member's has then shifted, and the clock refuses to delete what was read at one. It does the same where one of
/// the three renumberings gives a position to another member than the one that stood there and still exists.
struct StablePositions {
    /// Which read gives the members their present positions.
    private enum Renumbering: Equatable {
        case never, afterOwnEdit, atAnyRead
        case atPosition(Int)
    }

    /// The lowest position whose member the app read there and then deleted.
    private struct Shift {
        let position: Int
        let generation: Int64
        var isCounted: Bool = false
    }

    /// A slice, so that emptying a list from the front is linear.
    private(set) var keys: ArraySlice<Int64> = []
    /// The app may still believe in any position below this.
    private(set) var longestCount: Int = 0
    private var generation: Int64 = 0
    private var deletes: DeletionCount = DeletionCount(stamp: -1, count: 0)
    /// The keys, once a search for deleted ones has needed them.
    private var lookup: Set<Int64>?
    private var reads: Set<Int> = []
    private var lastRead: Int?
    private var renumbering: Renumbering = .never
    private var shift: Shift?
    /// A position that a search has just given the app, so that it cannot be an old one.
    private var found: Int?

    var isUnread: Bool { lastRead == nil }

    // MARK: Counting

    /// Whether `renumber` can do without the present members, because at most some more rows have been deleted.
    func canFollowDeletes(in objects: IdentityMap) -> Bool { deletes.stamp == objects.deletionStamp }

    /// Gives the members their present positions. Without `isCount`, the app has not been told how many there are.
    mutating func renumber(
        to present: [Int64]?, applying changes: [MemberChange] = [], of table: TableMap, by clock: PositionClock,
        isCount: Bool
    ) {
        if !isUnread {
            noteShift { clock.isDeleted($0, in: table) }
            (reads, lastRead) = ([], nil)
        }
        if let known = shift, known.generation != clock.generation,
            isCount || known.isCounted || known.generation < clock.lastReset
        {
            shift = nil
        }
        if isCount { shift?.isCounted = true }
        let known: DeletionCount = exchange(&deletes, with: clock.objects.deletionCount(in: table))
        if let present {
            (keys, lookup) = (present[...], nil)
        } else {
            for change in changes { apply(change) }
            if deletes.count > known.count {
                remove(clock.objects.deletedKeys(in: table, after: known)) { clock.objects.isDeleted($0, in: table) }
            }
        }
        (generation, renumbering, found) = (clock.generation, .never, nil)
        longestCount = max(longestCount, keys.count)
    }

    /// Gives the order to a count that needed none.
    mutating func sort(as order: [Int64]) { keys = order[...] }

    mutating func move(from source: Int, to destination: Int) {
        guard source != destination else { return }
        let key: Int64 = source == 0 ? keys.removeFirst() : keys.remove(at: keys.startIndex + source)
        keys.insert(key, at: keys.startIndex + destination)
    }

    mutating func rekey(_ count: Int, by saved: SavedKeys) { _ = keys.rekey(count, by: saved, lookup: &lookup) }

    /// Call it when the app takes members by other means than their positions.
    func noteIteration(of table: TableMap, by clock: PositionClock) { clock.forgetShiftedRead(among: keys, of: table) }

    mutating func noteFound(_ position: Int?) { found = position }

    // MARK: Reading

    /// Whether a read at the position may go by the last count.
    func holds(_ position: Int, by clock: PositionClock, hasLeft: (Int64) -> Bool) -> Bool {
        isHeld(by: clock) && renumbering != .atPosition(position)
            && key(at: position).map { !reads.contains(position) || !hasLeft($0) } == true
    }

    func isHeld(by clock: PositionClock) -> Bool {
        generation == clock.generation && renumbering != .atAnyRead && renumbering != .afterOwnEdit
    }

    /// Whether a count might give other positions.
    func isBehind(in table: TableMap, of objects: IdentityMap) -> Bool {
        renumbering != .never || deletes != objects.deletionCount(in: table)
    }

    func key(at position: Int) -> Int64? {
        (0..<keys.count).contains(position) ? keys[keys.startIndex + position] : nil
    }

    /// The member that the app takes a position to name, if a renumbering that it has not asked for could change that.
    func expectedKey(at position: Int, of table: TableMap, by clock: PositionClock) -> Int64? {
        guard generation == clock.generation, renumbering != .afterOwnEdit, let key = key(at: position) else {
            return nil
        }
        return clock.isDeleted(key, in: table) ? nil : key
    }

    /// Whether a save has moved the position up after a delete, and the app has not counted since.
    func wasShiftedBySave(_ position: Int) -> Bool {
        shift.map { position >= $0.position && !$0.isCounted && $0.generation != generation } ?? false
    }

    /// The key at a position, noting that the app has read it.
    mutating func read(_ position: Int, expecting expected: Int64?, of table: TableMap, by clock: PositionClock)
        -> Int64?
    {
        guard let key = key(at: position) else { return nil }
        if key != expected ?? key || (position > shift?.position ?? .max && position != found) {
            clock.noteShiftedRead(of: table.tag(key), at: position, after: lastRead)
        }
        reads.insert(position)
        lastRead = position
        return key
    }

    // MARK: Changes

    /// A member at the end shifts no other.
    mutating func append(_ key: Int64) {
        keys.append(key)
        lookup?.insert(key)
    }

    mutating func noteLinkChange() {
        if renumbering != .atAnyRead, renumbering != .afterOwnEdit {
            renumbering = lastRead.map(Renumbering.atPosition) ?? .atAnyRead
        }
    }

    /// The app has changed the list itself, and expects positions to move as an array's do.
    mutating func noteOwnEdit(isAppend: Bool) {
        if !isAppend || renumbering != .never { renumbering = .afterOwnEdit }
    }

    mutating func noteShift(where isDeleted: (Int64) -> Bool) {
        for position in reads where position < shift?.position ?? .max || shift?.generation != generation {
            guard let key = key(at: position), isDeleted(key) else { continue }
            shift = Shift(position: position, generation: generation)
        }
    }

    private mutating func apply(_ change: MemberChange) {
        switch change {
        case .append(let key): append(key)
        case .remove(let key):
            keys.remove(key)
            lookup?.remove(key)
        case .reorder(let reordering, let formerCount):
            _ = keys.withArray { reordering.apply(to: &$0, formerCount: formerCount) }
        }
    }

    /// Takes constant time where the deleted members stand near either end, or in another list.
    private mutating func remove(_ deleted: [Int64], isDeleted: (Int64) -> Bool) {
        let before: Int = keys.count
        while let key = keys.first, isDeleted(key) { apply(.remove(key)) }
        while let key = keys.last, isDeleted(key) { apply(.remove(key)) }
        if before - keys.count == deleted.count { return }
        if deleted.count < keys.count {
            if lookup == nil { lookup = Set(keys) }
            let inside: [Int64] = deleted.filter { lookup?.contains($0) == true }
            if inside.count <= 16 {
                for key in inside { apply(.remove(key)) }
                return
            }
        }
        (keys, lookup) = (keys.filter { !isDeleted($0) }[...], nil)
    }
}
