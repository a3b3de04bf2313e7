import SchemaStore

/// The table that a root entity shares with its descendants.
package final class TableMap {
    package let number: Int
    package let name: String
    let layout: Table
    /// The root first, and parents before their children.
    let family: [EntityMap]
    let root: EntityMap
    /// Whether rows say which entity they are.
    package let isShared: Bool
    /// The columns that a read selects, in order.
    package private(set) var columnNames: [String]
    /// The same in SQL, for a table that is called `t0`. It is too slow to spell out for each query.
    @exclusivity(unchecked) private(set) var selection: SQL
    /// The relationships that the family declares.
    package var outgoing: [RelationshipMap] = []
    /// The relationships that point at the family.
    package var incoming: [RelationshipMap] = []
    /// The family's attributes that have `onUpdate`.
    var stamps: [AttributeMap] = []

    init(number: Int, family: [EntityMap], layout: Table) {
        self.layout = layout
        self.number = number
        self.family = family
        root = family[0]
        name = root.name
        isShared = family.count > 1
        columnNames = isShared ? [Column.key, Column.entity] : [Column.key]
        selection = columnNames.map { "t0.\(name: $0)" }.joined()
        for entity in family { entity.table = self }
    }

    /// Returns the column's offset in `columnNames`.
    func addColumn(_ name: String) -> Int {
        columnNames.append(name)
        selection += ", t0.\(name: name)"
        return columnNames.count - 1
    }

    /// One number for a key of this table that no key of another table has.
    @inline(__always)
    package func tag(_ key: Int64) -> Int64 { key.tagged(table: number) }
}

extension Int64 {
    /// Keys from here on stand in for those of objects that are not saved yet. A row's key is always lower.
    static var firstProvisionalKey: Int64 { 1 << 48 }

    @inline(__always)
    func tagged(table: Int) -> Int64 { Int64(truncatingIfNeeded: table &+ 1) &<< 49 | self }

    package var isProvisional: Bool { self >= .firstProvisionalKey }
    package var isRowKey: Bool { self >= 0 && self < .firstProvisionalKey }
}
