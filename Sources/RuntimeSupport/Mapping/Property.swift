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

    init(path: PropertyPath, slot: Int, of owner: EntityMap, hasColumn: Bool) {
        self.path = path
        self.slot = slot
        self.owner = owner
        columnName = owner.mapping.layout.column(of: path)
        columnOffset = hasColumn ? owner.table.addColumn(columnName) : -1
    }
}
