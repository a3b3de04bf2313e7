import Foundation
import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTools
import Testing

/// Compiles the entities of a schema, and anything before `entities:` that `types` holds.
func schema(_ entities: String, types: String = "") throws -> Schema {
    let indented: [String] = entities.split(separator: "\n").map { "  " + $0 }
    return try Compiler.schema("schema: Test\n\(types)\nentities:\n\(indented.joined(separator: "\n"))")
}

extension SchemaHistory {
    /// Migrates a store, and says what is wrong with the result. A refusal is thrown.
    func migrateAndCompare(_ connection: Connection, allowsDestructive: Bool = false) throws -> [String] {
        var audit = MigrationAudit(of: connection)
        var migrator = Migrator(connection, to: self)
        migrator.allowsDestructive = allowsDestructive
        migrator.observer = { try audit.observe($0) }
        try migrator.migrate()
        return try audit.faults(endingIn: StoreLayout(schema))
    }
}

/// A real store, to write and read with plain SQL.
final class TestStore {
    let connection: Connection
    /// How many of its migrations have been tried on a server too.
    private(set) var twinCount = 0

    init(_ schema: Schema, migrations: [Migration] = [], path: String? = nil, rows: String = "") throws {
        connection = try path.map { try Connection(path: $0) } ?? Connection(memoryNamed: UUID().uuidString)
        try Migrator(connection, to: SchemaHistory(schema, migrations: migrations)).run()
        try connection.executeScript("BEGIN; \(rows); COMMIT")
    }

    init(at path: String) throws { connection = try Connection(path: path, mode: .readWrite) }

    init(sampling schema: Schema, rows: Int = 5, seed: Int = 1, isPlain: Bool = false) throws {
        connection = try Connection(memoryNamed: UUID().uuidString)
        var sampler = Sampler(SchemaHistory(schema), rows: rows, seed: UInt64(seed))
        sampler.mayShrink = true
        sampler.isPlain = isPlain
        try sampler.fill(connection)
    }

    /// Migrates, and expects the tables of a new store with all that no decision touched unchanged.
    func migrate(
        to schema: Schema, through migrations: [Migration] = [], at location: SourceLocation = #_sourceLocation
    ) throws {
        let (history, twin) = (SchemaHistory(schema, migrations: migrations), try twin(for: migrations, to: schema))
        #expect(try history.migrateAndCompare(connection) == [], sourceLocation: location)
        try twin?.migrate(to: history)
        #expect(try twin?.differences(from: connection) ?? [] == [], sourceLocation: location)
    }

    /// Expects a refusal that changes nothing.
    func refusal(
        to schema: Schema, through migrations: [Migration] = [], at location: SourceLocation = #_sourceLocation
    ) throws
        -> MigrationRefusal
    {
        let before = try dump()
        let refusal = try #require(throws: MigrationRefusal.self, sourceLocation: location) {
            try Migrator(connection, to: SchemaHistory(schema, migrations: migrations)).migrate()
        }
        #expect(try dump() == before, sourceLocation: location)
        if refusal.cause != .userObject,
            let other = try twin(for: migrations, to: schema)?.refusal(
                of: SchemaHistory(schema, migrations: migrations), at: location)
        {
            #expect(
                other.cause == refusal.cause && other.rows.isEmpty == refusal.rows.isEmpty, "\(other)",
                sourceLocation: location)
        }
        return refusal
    }

    private func twin(for migrations: [Migration], to schema: Schema) throws -> ServerTwin? {
        let fits = StoreLayout(schema).postgresLimitProblems().isEmpty
        let twin = try fits && ServerTwin.canRun(migrations) ? ServerTwin(of: connection) : nil
        twinCount += twin == nil ? 0 : 1
        return twin
    }

    /// The rows of a query, each as its values with `|` between them.
    func rows(_ query: String) throws -> [String] {
        try connection.rows(SQL(raw: query)).map { row in
            row.map { value in
                switch value {
                case .text(let text): text
                case .real(let real): String(real)
                default: value.literal ?? ""
                }
            }
            .joined(separator: "|")
        }
    }

    /// Every definition and every row.
    func dump() throws -> [[SQLValue]] {
        let objects = try connection.rows("SELECT name, type, sql FROM sqlite_schema ORDER BY name")
        return try objects
            + objects.filter { $0[1] == .text("table") }.flatMap {
                try connection.rows("SELECT * FROM \(name: $0[0].text ?? "")")
            }
    }
}
