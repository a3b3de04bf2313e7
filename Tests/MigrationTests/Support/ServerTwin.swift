import Foundation
import PostgresTestSupport
import SchemaPostgres
import Testing

/// A copy of a test's store on the server, which is taken through the same migration and has to end alike.
final class ServerTwin {
    let store: ScratchStore
    private let before: [String: [[SQLValue?]]]

    /// Nil if there is no server, or the store has what a copy would refuse or leave behind.
    init?(of connection: Connection, inOwnDatabase: Bool = false) throws {
        guard TestServer.isRunning else { return nil }
        store = try ScratchStore(inOwnDatabase: inOwnDatabase)
        let source = try FileSnapshot(connection)
        guard try source.differences().isEmpty, try source.otherTables().isEmpty,
            StoreLayout(source.record.schema).postgresLimitProblems().isEmpty
        else { return nil }
        do { _ = try StoreCopier(source).copy(to: store.namespace, on: store.connect()) } catch is StoreCopier.Refusal {
            return nil
        }
        before = try source.contents()
    }

    /// Whether a server can take all of some migrations' SQL.
    static func canRun(_ migrations: [Migration]) -> Bool {
        migrations.allSatisfy { migration in
            (migration.repairs.map(Migration.Statement.repair) + migration.values.keys.map { .set(key: $0) }).allSatisfy
            {
                !migration.needsPostgresSQL(for: $0) || migration.postgresSQL(for: $0) != nil
            }
        }
    }

    @discardableResult
    func migrate(to history: SchemaHistory, allowsDestructive: Bool = false) throws -> ServerMigrator.Outcome {
        var migrator = ServerMigrator(try store.connect(), store.namespace, to: history)
        migrator.allowsDestructive = allowsDestructive
        return try migrator.migrate()
    }

    /// Says how it differs from the migrated file, and from a new store. What `now` and `random` have filled is left out.
    func differences(from connection: Connection) throws -> [String] {
        let source = try FileSnapshot(connection)
        let (ours, theirs) = (try store.contents(), try source.contents())
        var found: [String] = []
        let old = Set(before.values.joined().joined())
        for table in StoreLayout(source.record.schema).tables {
            func masked(_ rows: [[SQLValue?]]?) -> [[SQLValue?]]? {
                rows?.map { row in
                    zip(table.writtenColumns, row).map { column, value in
                        guard case .attribute(let attribute) = column.role, !old.contains(value) else { return value }
                        let isDrawn =
                            [.now, .random].contains(attribute.property.defaultValue)
                            || attribute.property.type.leaf.isStruct(drawnIn: source.record.schema)
                        return isDrawn && value != .null ? nil : value
                    }
                }
            }
            if masked(ours[table.name]) != masked(theirs[table.name]) {
                found.append(
                    "\(table.name) \(table.writtenColumns.map(\.name)): \(ours[table.name] ?? []) on the server, and \(theirs[table.name] ?? []) in the file"
                )
            }
        }
        let new = try ScratchStore()
        try ServerMigrator(new.connect(), new.namespace, to: SchemaHistory(source.record.schema)).open(
            mayMigrate: false)
        return try found + Set(store.definitions()).symmetricDifference(new.definitions()).sorted()
    }

    /// Expects a refusal that changes nothing.
    func refusal(
        of history: SchemaHistory, allowsDestructive: Bool = false, at location: SourceLocation = #_sourceLocation
    ) throws -> MigrationRefusal {
        let (definitions, contents) = (try store.definitions(), try store.contents())
        let refusal = try #require(throws: MigrationRefusal.self, sourceLocation: location) {
            try migrate(to: history, allowsDestructive: allowsDestructive)
        }
        #expect(try store.contents() == contents && store.definitions() == definitions, sourceLocation: location)
        return refusal
    }
}

extension ValueType {
    fileprivate func isStruct(drawnIn schema: Schema) -> Bool {
        guard case .structure = self else { return false }
        return schema.structs.flatMap(\.fields).contains { [.now, .random].contains($0.defaultValue) }
    }
}
