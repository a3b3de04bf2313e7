import SchemaPostgres

/// The positions that a save gives to the members of one ordered list. They are sparse, so that a move changes one row until
/// a gap runs out.
struct ListPositions {
    typealias Entry = (member: Int64, position: Int64?)
    typealias Placement = (member: Int64, position: Int64)

    /// Positions beyond this, which only another program can write, could overflow.
    static let limit: ServerSQL = "\(raw: String(bound))"
    private static let bound: Int64 = 1 << 61

    /// New positions for all the stored members, where some had none, as after a migration or an insert by hand.
    private(set) var renumbered: [Placement] = []
    /// Members have the keys that they have in the change set.
    private(set) var placed: [Placement] = []

    init(_ order: ChangeSet.Order, stored: [Entry]) {
        var list: [Entry] = stored.sorted { ($0.position ?? .max, $0.member) < ($1.position ?? .max, $1.member) }
        if list.contains(where: { $0.position.map { $0.magnitude > ListPositions.bound } ?? true }) {
            renumbered = list.enumerated().map { ($1.member, Int64($0 + 1) * PairColumns.positionGap) }
            list = renumbered.map { ($0.member, $0.position) }
        }
        place(order.moved.isEmpty ? list + order.added.map { ($0, nil) } : ListPositions.merging(order, into: list))
    }

    /// Puts each run of moved members behind the nearest earlier one that the store still holds.
    private static func merging(_ order: ChangeSet.Order, into stored: [Entry]) -> [Entry] {
        let moved: Set<Int64> = Set(order.moved)
        let staying: [Entry] = stored.filter { !moved.contains($0.member) }
        let present: Set<Int64> = Set(staying.map(\.member))
        var (runs, anchor): ([Int64?: [Entry]], Int64?) = ([:], nil)
        for key in order.members {
            if moved.contains(key) {
                runs[anchor, default: []].append((key, nil))
            } else if present.contains(key) {
                anchor = key
            }
        }
        return (runs[nil] ?? []) + staying.flatMap { [$0] + (runs[$0.member] ?? []) }
    }

    /// Gives a position to each member that has none, and to those that follow it too closely.
    private mutating func place(_ list: [Entry]) {
        let gap: Int64 = PairColumns.positionGap
        var start: Int = 0
        var low: Int64 =
            list.firstIndex { $0.position != nil }.map { (list[$0].position ?? 0) - gap * Int64($0 + 1) } ?? 0
        while start < list.count {
            if let position = list[start].position {
                (low, start) = (position, start + 1)
                continue
            }
            var (end, step, isSpreading): (Int, Int64?, Bool) = (start, nil, false)
            while end < list.count, step == nil {
                if let next = list[end].position {
                    let room: Int64 = (next - low) / Int64(end - start + 1)
                    // The room that is left grows with the members that are spread, so that crowded ones stay few.
                    if room >= (isSpreading ? 256 * Int64(end - start) : 1) { step = room } else { isSpreading = true }
                }
                if step == nil { end += 1 }
            }
            for entry in list[start..<end] {
                low += step ?? (isSpreading ? max(gap, 1024 * Int64(end - start)) : gap)
                placed.append((entry.member, low))
            }
            start = end
        }
    }
}
