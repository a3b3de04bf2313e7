import SchemaGate
import SchemaIR
import SchemaStore
import SchemaTools

/// A store that exists, in a file or on a server, as `status` and `migrate` see it.
package protocol ManagedStore {
    /// How messages name it.
    var place: String { get }
    func revision() throws -> Revision
    /// Reads one state of it, and writes nothing.
    func status(against history: SchemaHistory?) throws -> StoreStatus
    /// - Throws: A refusal as a `MigrationRefusal` or a `StoreError`.
    func migrate(
        to history: SchemaHistory, isDryRun: Bool, allowsDestructive: Bool,
        progress: @escaping (MigratorProgress) -> Void
    ) throws -> MigrationSummary
}

package struct StoreStatus {
    let revision: Revision
    /// How its tables differ from its schema's.
    let differences: [String]
    /// The objects of each entity. Tables that were altered are not counted.
    let counts: [String: Int]
    /// What migrating it would do or throw, if a schema was given.
    let pending: Result<MigrationSummary, any Error>?

    package init(
        _ revision: Revision, differences: [String], counts: () throws -> [String: Int],
        pending: Result<MigrationSummary, any Error>?
    ) rethrows {
        (self.revision, self.differences, self.pending) = (revision, differences, pending)
        self.counts = differences.isEmpty ? try counts() : [:]
    }
}

/// What a migration did, or would do.
package struct MigrationSummary {
    /// What it means for those who are using a store on a server.
    package struct Impact {
        /// Whether the release that the store had can go on using it.
        let isShared: Bool
        let lockedTables: [String]
        /// The work that takes longer with more rows, and during which the store is locked.
        let scans: [String]
        /// The indexes that are built while the store is in use.
        let laterIndexes: [String]

        package init(isShared: Bool, lockedTables: [String], scans: [String], laterIndexes: [String]) {
            (self.isShared, self.lockedTables) = (isShared, lockedTables)
            (self.scans, self.laterIndexes) = (scans, laterIndexes)
        }
    }

    let steps: [MigrationStep]
    let rowChanges: [RowCounts.Change]
    /// Nil for a file.
    let impact: Impact?

    package init(steps: [MigrationStep], rowChanges: [RowCounts.Change] = [], impact: Impact? = nil) {
        (self.steps, self.rowChanges, self.impact) = (steps, rowChanges, impact)
    }
}
