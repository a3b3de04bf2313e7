import SchemaIR
import SchemaStore

/// An attribute or a relationship. Its slot is the same in every entity that inherits it.
package class Property {
    final let path: PropertyPath
    final let slot: Int
    /// The entity that declares it.
    final unowned(unsafe) let owner: EntityMap
    /// The column's name, and its offset in a selected row. They mean nothing where there is no column.
    final let columnName: String
    final let columnOffset: Int
    /// Whether an index keeps the column unique by itself.
    final let isUnique: Bool
    /// What live queries know it by. The tables have the first numbers, and the whole schema's properties the rest.
    package final let topic: Int
    /// An index on a Decimal has the order of its text.
    @exclusivity(unchecked) final var sortsAsStored: Bool = true

    package final var table: TableMap { owner.table }
    /// Whether it has `onUpdate`.
    package final var isStamp: Bool { (self as? AttributeMap)?.declaration.isSetOnUpdate == true }

    init(path: PropertyPath, slot: Int, of owner: EntityMap, hasColumn: Bool) {
        self.path = path
        self.slot = slot
        self.owner = owner
        topic = owner.mapping.addTopic()
        let name: String = owner.mapping.layout.column(of: path)
        (columnName, columnOffset) = (name, hasColumn ? owner.table.addColumn(name) : -1)
        isUnique = owner.table.layout.indexes.contains {
            hasColumn && $0.isUnique && $0.entities.isEmpty && $0.keys.count == 1 && $0.keys[0].property == name
        }
    }
}
