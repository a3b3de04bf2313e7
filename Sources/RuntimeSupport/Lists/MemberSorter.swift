import SchemaStore

/// Sorts the members of a to-many as a query would: by its `orderBy`, and then by their arrival.
struct MemberSorter {
    private let relationship: RelationshipMap
    private let graph: ObjectGraph
    /// Objects in no context have not arrived, and stay in the order in which they were appended.
    private let byArrival: Bool
    /// For each sort key, a value for each member.
    private var columns: [(order: ValueOrder, isDescending: Bool, values: [SQLValue])] = []

    init(_ relationship: RelationshipMap, in graph: ObjectGraph, byArrival: Bool) {
        self.relationship = relationship
        self.graph = graph
        self.byArrival = byArrival
    }

    /// Takes the values that the members had at one of the `PositionClock`'s stamps.
    mutating func readSortKeys(of members: [Node], at stamp: Int) {
        for member in members { try? member.encodeBoxes() }
        for (attribute, order, isDescending) in relationship.sortKeys {
            let former: [Int64: SQLValue] = graph.positions.values(of: attribute, at: stamp)
            columns.append(
                (
                    order, isDescending,
                    members.map { order.sortKey(of: former[$0.tag] ?? $0.values[attribute.slot].stored) }
                ))
        }
    }

    /// Nil if the keys are in order as they stand.
    func sorted(_ keys: ArraySlice<Int64>) -> [Int64]? {
        let table: TableMap = relationship.destination.table
        func rank(_ offset: Int) -> Int64 {
            byArrival ? graph.objects.rank(of: keys[keys.startIndex + offset], in: table) : Int64(offset)
        }
        if columns.isEmpty, (0..<keys.count).dropFirst().allSatisfy({ rank($0 - 1) < rank($0) }) { return nil }
        return Array(keys).sorted(byOffsets: { left, right in
            for (order, isDescending, values) in columns {
                if order.precedes(values[left], values[right]) { return !isDescending }
                if order.precedes(values[right], values[left]) { return isDescending }
            }
            return rank(left) < rank(right)
        })
    }
}
