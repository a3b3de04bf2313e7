import SchemaIR
import SchemaSQL
import SchemagenCSQLite

/// Tries a migration's SQL on an empty store, by the migrator's own rules.
///
/// A history has a store for each migration, whose SQL reads few tables. So each is made only when some SQL may name it.
package final class SQLRehearsal {
    private let connection: Connection
    private let layout: StoreLayout
    private var unmade: [Table]

    package init(on layout: StoreLayout) throws {
        connection = try Connection.scratchStore { try StoreMetadata($0).create() }
        self.layout = layout
        unmade = layout.tables
    }

    /// Runs the statement, since a later one may use a temporary table that it makes.
    package func problem(withRepair text: String) throws -> String? {
        try makeTables(for: text)
        return try problem { _ = try connection.runRepair(text, in: layout) }
    }

    package func problem(withExpression text: String, over entity: String) throws -> String? {
        try makeTables(for: "\(SQL.name(layout.table(of: entity)).text) \(text)")
        return try problem { try connection.validate(expression: text, over: layout.table(of: entity)) }
    }

    /// The name of an index starts with that of its table. SQLite's own tables tell of all the others.
    private func makeTables(for sql: String) throws {
        let words: [String] = SQLToken.all(in: sql).map { SQLToken.unquoted($0.text).lowercased() }
        let needsAll: Bool = words.contains { $0.hasPrefix("sqlite_") || $0.hasPrefix("pragma_") }
        let stems: Set<Substring> = Set(words.map { $0.prefix { $0 != "." } })
        let tables: [Table] = unmade
        unmade = []
        for table in tables {
            if needsAll || stems.contains(table.name.lowercased().prefix { $0 != "." }) {
                for sql in table.definitions { try connection.execute(sql) }
            } else {
                unmade.append(table)
            }
        }
    }

    private func problem(_ body: () throws -> Void) throws -> String? {
        do {
            try body()
            return nil
        } catch let error as StoreError where error.kind == .sqlite {
            // What the rows of a real store would allow cannot be seen in an empty one.
            return error.isConstraintViolation ? nil : error.message
        }
    }
}

extension Connection {
    /// The x of this machine's SQLite 3.x.
    package static var minorRelease: Int { Int(sqlite3_libversion_number()) / 1000 % 1000 }

    /// A store in memory, which `fill` makes, set up as it is while a migration runs.
    package static func scratchStore(fill: (Connection) throws -> Void) throws -> Connection {
        let connection = try Connection(memoryNamed: UUID().uuidString)
        try fill(connection)
        try connection.prepareToMigrate()
        try connection.addMigrationFunctions()
        return connection
    }
}
