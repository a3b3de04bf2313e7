import SchemaIR
import SchemaStore

/// Watches the stages of a migration, and says what was lost or changed without a decision.
package struct MigrationAudit {
    private let connection: Connection
    private var faults: [String] = []
    private var before: StoreContents?
    /// A repair may create tables of the app's own, such as a search index.
    private var ownTables: Set<String> = []

    package init(of connection: Connection) { self.connection = connection }

    package mutating func observe(_ stage: Migrator.Stage) throws {
        switch stage {
        case .starting, .finished: break
        case .repaired(let plan):
            before = try StoreContents(of: connection, layout: plan.old)
            ownTables = Set(try otherTables(than: plan.old))
        case .migrated(let plan):
            let after = try StoreContents(of: connection, layout: plan.new)
            faults += before.map { StepComparison(step: plan.step, before: $0, after: after).faults() } ?? []
            faults += try otherTables(than: plan.new).filter { !ownTables.contains($0) }.map {
                "table \($0) is left over"
            }
        }
    }

    /// The faults so far, and then how the store differs from a valid one of the layout.
    package func faults(endingIn layout: StoreLayout) throws -> [String] {
        let differences: [String] = try layout.differences(in: connection)
        return try faults + differences + (differences.isEmpty ? layout.invalidRows(in: connection) : [])
    }

    private func otherTables(than layout: StoreLayout) throws -> [String] {
        let expected: Set<String> = Set(layout.tables.map(\.name) + [StoreMetadata.table, "sqlite_sequence"])
        return try connection.rows("SELECT name FROM sqlite_schema WHERE type = 'table'").compactMap { $0[0].text }
            .filter { !expected.contains($0) }
    }
}
