import SchemaIR
import SchemaStore

/// An attribute or a relationship. Its slot is the same in every entity that inherits it.
package class Property {
    package final let path: PropertyPath
    final let slot: Int
    /// The entity that declares it.
    package final unowned(unsafe) let owner: EntityMap
    /// The column's name, and its offset in a selected row. They mean nothing where there is no column.
    package final let columnName: String
    package final let columnOffset: Int
    /// What its comparisons ignore. Set for an attribute that has a `FoldedKey`.
    package final let ignoring: TextFolding?
    /// The column that its indexes hold.
    package final let indexedColumnName: String
    /// Whether an index keeps the column unique by itself.
    final let isUnique: Bool
    /// What live queries know it by. The tables have the first numbers, and the whole schema's properties the rest.
    package final let topic: Int
    /// An index on a Decimal has the order of its text.
    @exclusivity(unchecked) final var sortsAsStored: Bool = true

    package final var table: TableMap { owner.table }
    /// Whether it has `onUpdate`.
    package final var isStamp: Bool { (self as? AttributeMap)?.declaration.isSetOnUpdate == true }

    init(path: PropertyPath, slot: Int, of owner: EntityMap, hasColumn: Bool, ignoring: TextFolding? = nil) {
        self.path = path
        self.slot = slot
        self.owner = owner
        topic = owner.mapping.addTopic()
        let name: String = owner.mapping.layout.column(of: path)
        (columnName, columnOffset) = (name, hasColumn ? owner.table.addColumn(name) : -1)
        let indexed: String = ignoring == nil ? name : FoldedKey.column(for: name)
        (self.ignoring, indexedColumnName) = (ignoring, indexed)
        isUnique = owner.table.layout.indexes.contains {
            hasColumn && $0.isUnique && $0.entities.isEmpty && $0.keys.count == 1 && $0.keys[0].property == indexed
        }
    }

    /// What the indexed column holds for a value.
    final func indexedValue(for value: SQLValue) -> SQLValue {
        guard let ignoring, let text = value.text else { return value }
        return .text(text.folded(ignoring))
    }
}
