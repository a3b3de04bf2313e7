import Foundation
import SchemaIR
import SchemaStore
import SchemagenCSQLite

/// Tries a migration's SQL on an empty store, by the migrator's own rules.
package struct SQLRehearsal {
    private let connection: Connection
    private let layout: StoreLayout

    package init(on schema: Schema) throws {
        connection = try Connection.scratchStore(of: schema)
        layout = StoreLayout(schema)
    }

    /// Runs the statement, since a later one may use a temporary table that it makes.
    package func problem(withRepair text: String) throws -> String? {
        try problem { _ = try connection.runRepair(text, in: layout) }
    }

    package func problem(withExpression text: String, over entity: String) throws -> String? {
        try problem { try connection.validate(expression: text, over: layout.table(of: entity)) }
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

    /// A store in memory, set up as it is while a migration runs. It is empty, unless `fill` makes it.
    static func scratchStore(of schema: Schema, fill: ((Connection) throws -> Void)? = nil) throws -> Connection {
        let connection = try Connection(memoryNamed: UUID().uuidString)
        try fill?(connection) ?? Migrator(connection, to: SchemaHistory(schema)).run()
        try connection.prepareToMigrate()
        try connection.addMigrationFunctions()
        return connection
    }
}
