import SchemaIR
import SchemaStore

/// An attribute or a relationship. Its slot is the same in every entity that inherits it.
class Property {
    final let path: PropertyPath
    final let slot: Int
    /// The entity that declares it.
    final unowned(unsafe) let owner: EntityMap
    /// The column's name, and its offset in a selected row. They mean nothing where there is no column.
    final let columnName: String
    final let columnOffset: Int
    /// Whether an index of the whole table begins with the column, and whether one keeps it unique by itself.
    @exclusivity(unchecked) final private(set) var leadsIndex: Bool = false
    @exclusivity(unchecked) final private(set) var isUnique: Bool = false

    /// A Decimal's index has the order of its text.
    @exclusivity(unchecked) final var isIndexedInOrder: Bool = false

    init(path: PropertyPath, slot: Int, of owner: EntityMap, hasColumn: Bool) {
        self.path = path
        self.slot = slot
        self.owner = owner
        columnName = owner.mapping.layout.column(of: path)
        columnOffset = hasColumn ? owner.table.addColumn(columnName) : -1
        for index in owner.table.layout.indexes
        where hasColumn && index.entities.isEmpty && index.keys[0].property == columnName {
            (leadsIndex, isUnique) = (true, isUnique || index.isUnique && index.keys.count == 1)
        }
        isIndexedInOrder = leadsIndex
    }
}
