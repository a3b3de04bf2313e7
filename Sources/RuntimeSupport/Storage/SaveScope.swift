/// What kinds of things a save changed, however large it was.
struct SaveScope {
    /// The tables whose rows or links changed, by number.
    var tables: Set<Int> = []
    /// The tables that gained or lost rows, and the properties that were written. See `Property.topic`.
    var topics: Set<Int> = []

    @inline(never)
    mutating func add(_ table: TableMap, _ property: Property? = nil) {
        tables.insert(table.number)
        topics.insert(property?.topic ?? table.number)
    }

    mutating func merge(_ other: SaveScope) {
        tables.formUnion(other.tables)
        topics.formUnion(other.topics)
    }
}
