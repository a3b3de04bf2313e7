import SchemaIR

/// Why a store was not migrated, in more detail than a `StoreError` holds.
package struct MigrationRefusal: Error, CustomStringConvertible {
    package enum Cause: Sendable {
        /// A destructive change that nothing allows.
        case destructive
        /// A conditional change that the store's rows do not meet.
        case rows
        /// The author's SQL failed, or left rows invalid.
        case decision
        /// A table, index, trigger or view of the user's own cannot be kept.
        case userObject
    }

    package var cause: Cause
    /// The ids of the changes that are refused.
    package var changes: [String] = []
    package var entity: String?
    package var property: String?
    /// The keys of some offending rows.
    package var rows: [Int64] = []
    package var reason: String
    package var wayOut: String

    package var description: String { "\(reason). \(wayOut)." }

    /// How many rows a refusal names.
    package static let rowLimit: Int = 5

    package init(
        cause: Cause, changes: [String] = [], entity: String? = nil, property: String? = nil, rows: [Int64] = [],
        reason: String,
        wayOut: String
    ) {
        (self.cause, self.changes, self.entity, self.property) = (cause, changes, entity, property)
        (self.rows, self.reason, self.wayOut) = (rows, reason, wayOut)
    }
}

extension MigrationRefusal {
    init(uncovered: [SchemaChange]) {
        let first: SchemaChange.Subject? = uncovered.first?.subject
        let hints: [String] = uncovered.compactMap { change in
            change.suggestion.map { "For \(change.subject): \($0). " }
        }
        self.init(
            cause: .destructive, changes: uncovered.map(\.id), entity: first?.name, property: first?.member,
            reason: "no migration allows this loss of data: "
                + uncovered.map { "\($0.summary) [\($0.id)]" }.joined(separator: "; "),
            wayOut: hints.joined() + "To accept the loss, record it with 'schemagen migration add NAME' and allow it")
    }

    /// A refusal for the rows that a check found: their keys, each perhaps with a closer word on what is wrong.
    package init(_ check: RowCheck, found: [[SQLValue]], migration: String?) {
        let keys: [Int64] = found.prefix(MigrationRefusal.rowLimit).compactMap { $0.first?.integer }
        let problem: String = found.first?.dropFirst().first?.text ?? check.problem
        let rows: String =
            "in the row\(keys.count == 1 ? "" : "s") with \(Column.key) "
            + keys.map(String.init).joined(separator: ", ")
            + (found.count > keys.count ? " and more" : "")
        let ids: String = check.changes.isEmpty ? "" : " [\(check.changes.joined(separator: ", "))]"
        let wayOut: String =
            migration.map { "Correct the rows with 'repair' or 'set' in the migration '\($0)'" }
            ?? "Correct the rows, or record a migration that does with 'schemagen migration add NAME'"
        self.init(
            cause: check.followsDecision ? .decision : .rows, changes: check.changes, entity: check.entity,
            property: check.property, rows: keys, reason: "\(problem), \(rows)\(ids)", wayOut: check.wayOut ?? wayOut)
    }

    /// Puts first the advice for a store that a later release wrote. For that one, the usual advice would destroy data.
    mutating func allowForNewerStore() {
        wayOut =
            "The store may have been written by a newer release: if so, open it with that one. If it is an older "
            + "release's: \(wayOut)"
    }

    /// A refusal of a store that no longer has what a migration's SQL reads.
    package init(obstacle: String) {
        self.init(
            cause: .decision, reason: obstacle,
            wayOut: "Record that migration again, --from this store, and rewrite its SQL; or use a copy of the store "
                + "from before the change")
    }

    /// For a store whose schema does not tell whether it is from before a migration or after it.
    static func wayOut(whenUnsureOf migration: String) -> String {
        "In the migration '\(migration)', write 'ifUnsure: run' if such stores still need its SQL, or "
            + "'ifUnsure: skip' if their values are already as it leaves them"
    }

    /// For the author's SQL that the store could not run.
    package init(failureOf what: String, in step: MigrationStep, _ message: String) {
        self.init(
            cause: .decision, reason: "\(what) failed: \(message)",
            wayOut: "Correct it in the migration '\(step.migration?.name ?? "")'")
    }

    package init(unsureRepair text: String, in step: MigrationStep, _ reason: String) {
        self.init(
            cause: .decision,
            reason: "\(reason), so the store may be past this step, yet the repair '\(text)' would change rows",
            wayOut: MigrationRefusal.wayOut(whenUnsureOf: step.migration?.name ?? ""))
    }

    package init(userObject reason: String) {
        self.init(
            cause: .userObject,
            reason: "an index, trigger or view that was added to the store cannot be kept: \(reason)",
            wayOut: "Drop it first, by hand or with a migration's 'repair', and create it again afterwards")
    }
}
