@_spi(V1) import RuntimeSupport
import SchemaPostgres

/// Ties a schema's entities and properties to the tables and columns of one namespace. Any thread may use it.
final class StoreMap: @unchecked Sendable {
    /// Where the pairs of one side of a link are.
    struct Pairs {
        let table: ServerSQL
        let owner: ServerSQL
        let member: ServerSQL
        let position: ServerColumn?
    }

    /// What the text of a statement of a small save depends on.
    struct SaveShape: Hashable {
        enum Action { case lock, update, insert }

        let action: Action
        let entity: String
        /// The edited properties.
        var slots: [Int] = []
        /// The names of the columns that are inserted besides those of the properties.
        var extras: [String] = []
        var rowCount: Int = 1
    }

    let saves = StatementCache<SaveShape>()
    let schema: SchemaMapping
    let layout: ServerLayout
    /// By the number of a table.
    private let tables: [ServerTable]
    private let columns: [[ServerColumn]]
    private let selections: [ColumnSelection]
    private let bounded: [Set<String>]
    private let inUniques: [Set<String>]

    init(_ schema: SchemaMapping, in namespace: Namespace) {
        let layout = ServerLayout(schema.layout, in: namespace)
        (self.schema, self.layout) = (schema, layout)
        tables = schema.tables.map { layout[$0.name] }
        columns = zip(schema.tables, tables).map { map, table in map.columnNames.map { table[$0] } }
        selections = columns.map { ColumnSelection($0) }
        inUniques = tables.map { Set($0.parts.filter(\.isUnique).flatMap(\.columns)) }
        bounded = tables.map(\.boundedColumns)
    }

    var namespace: Namespace { layout.namespace }

    subscript(table: TableMap) -> ServerTable { tables[table.number] }
    subscript(property: Property) -> ServerColumn { columns[property.table.number][property.columnOffset] }

    func type(of property: Property) -> ColumnType { columns[property.table.number][property.columnOffset].type }

    /// In the order of the table's `columnNames`.
    func columns(of table: TableMap) -> [ServerColumn] { columns[table.number] }

    /// All of those, for a table that is called `t0`.
    func selection(of table: TableMap) -> ColumnSelection { selections[table.number] }

    /// Whether its values may be too long for an index.
    func isBounded(_ property: Property) -> Bool { bounded[property.table.number].contains(property.columnName) }

    func isInUnique(_ property: Property) -> Bool {
        let names: Set<String> = inUniques[property.table.number]
        return names.contains(property.columnName) || names.contains(property.indexedColumnName)
    }

    func pairs(of relationship: RelationshipMap) -> Pairs {
        let table: ServerTable = layout[relationship.pairs.table]
        return Pairs(
            table: table.name, owner: table[relationship.pairs.owner].name,
            member: table[relationship.pairs.member].name,
            position: relationship.pairs.position.map { table[$0] })
    }

    /// The test that a row is of an entity or a descendant, or nil if all the rows of its table are.
    func kindTest(for entity: EntityMap, on alias: ServerSQL) -> ServerSQL? {
        guard entity.name != entity.table.name else { return nil }
        return "\(alias)._entity IN (\(names: layout.source.index.family(of: entity.name).map(\.name)))"
    }

    /// Says which rule of the schema a broken constraint stands for.
    func explain(_ error: ServerError) -> PersistenceError? {
        guard error.isUniqueViolation || error.isForeignKeyViolation else { return nil }
        for table in layout.tables {
            if let part = table.parts.first(where: { $0.name == error.constraint }) {
                return explain(breachOf: part, in: table)
            }
        }
        return error.isUniqueViolation ? PersistenceError(.uniqueViolation, error.cause, rule: "unique") : nil
    }

    func explain(breachOf part: ServerTable.Part, in table: ServerTable) -> PersistenceError {
        if case .unique(let index) = part.kind {
            for entity in schema.entities where entity.table.name == table.source.name {
                for (owner, properties) in entity.uniques
                where layout.source.uniqueIndexes(properties.map(\.path.name), of: owner.declaration).contains(index) {
                    return PersistenceError(duplicate: properties, of: owner)
                }
            }
        }
        let relationship: RelationshipMap? = schema.tables.flatMap(\.outgoing).first {
            $0.pairs.table == table.source.name && [$0.pairs.member] == part.columns
        }
        guard let relationship else {
            return PersistenceError(.conflict, "another writer deleted an object that this save links")
        }
        return part.isUnique
            ? PersistenceError(destinationTaken: relationship) : PersistenceError(destinationDeleted: relationship)
    }
}
