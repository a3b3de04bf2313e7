import SchemaImport
import SchemaPostgres

/// A table, a view or the like.
struct CatalogRelation {
    let id: Int
    let name: String
    /// As `pg_class.relkind` has it.
    let kind: String

    var isPartitioned: Bool { kind == "p" }
    var isTable: Bool { kind == "r" || isPartitioned }
}

struct CatalogColumn {
    let name: String
    /// The same, unless SQLite would take it for another.
    let stagedName: String
    let type: CatalogType
    let isNotNull: Bool
    /// Its own, or else its domain's.
    let defaultText: String?
    let isIdentity: Bool
    let isGenerated: Bool

    var isNumbered: Bool { isIdentity || defaultText?.hasPrefix("nextval(") == true }
}

struct CatalogTable {
    let relation: CatalogRelation
    let stagedName: String
    /// What follows FROM. A partitioned table has its partitions' rows, and any other only its own.
    let source: ServerSQL
    let columns: [CatalogColumn]
    /// The columns that no attribute is made for.
    let searchColumns: [String]

    func offset(of column: String) -> Int? { columns.firstIndex { $0.name == column } }
}

/// The tables that are imported, with their columns.
struct Catalog {
    /// SQLite ignores the case of names, and keeps some for itself.
    private struct StagedNames {
        private var taken: Set<String> = Set(StagedDatabase.ownColumns)

        mutating func claim(_ name: String) -> String {
            let stem: String = name.sqliteKey.hasPrefix("sqlite_") ? "_" + name : name
            var (candidate, number): (String, Int) = (stem, 2)
            while !taken.insert(candidate.sqliteKey).inserted {
                (candidate, number) = ("\(stem)_\(number)", number + 1)
            }
            return candidate
        }
    }

    let connection: ServerConnection
    let types: CatalogTypes
    private(set) var tables: [CatalogTable] = []

    init(tables relations: [CatalogRelation], in namespace: Namespace, on connection: ServerConnection) throws {
        (self.connection, types) = (connection, try CatalogTypes(on: connection))
        var names = StagedNames()
        for relation in relations {
            let all: [CatalogColumn] = try columns(of: relation)
            tables.append(
                CatalogTable(
                    relation: relation, stagedName: names.claim(relation.name),
                    source: "\(relation.isPartitioned ? "" : "ONLY ")\(namespace[relation.name])",
                    columns: all.filter { !$0.type.isSearchVector },
                    searchColumns: all.filter(\.type.isSearchVector).map(\.name)))
        }
    }

    private func columns(of relation: CatalogRelation) throws -> [CatalogColumn] {
        let rows: ResultRows = try connection.rows(
            """
            SELECT attname, atttypid::bigint, atttypmod, attnotnull, pg_get_expr(adbin, adrelid, true), attidentity <> '', attgenerated <> '' \
            FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum \
            WHERE attrelid = \(relation.id) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """)
        var names = StagedNames()
        return rows.indices.map { row in
            let (name, isGenerated): (String, Bool) = (rows.text(row, 0) ?? "", rows.integer(row, 6) == 1)
            let type: CatalogType = types.resolve(rows.integer(row, 1), modifier: Int(rows.integer(row, 2)))
            return CatalogColumn(
                name: name, stagedName: names.claim(name), type: type,
                isNotNull: rows.integer(row, 3) == 1 || type.isNotNull,
                defaultText: isGenerated ? nil : rows.text(row, 4) ?? type.defaultText,
                isIdentity: rows.integer(row, 5) == 1,
                isGenerated: isGenerated)
        }
    }
}

extension ResultRows {
    /// A column that holds a JSON array of texts. Each null in it is nil.
    func list(_ row: Int, _ column: Int) -> [String?] {
        text(row, column).flatMap { try? JSON(parsing: $0) }?.elements?.map(\.string) ?? []
    }
}
