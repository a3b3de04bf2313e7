/// One recorded step of a schema's history, with its author's decisions.
package struct Migration: Equatable, Sendable {
    /// What becomes of the SQL in a store whose schema does not tell whether it is before the step or past it.
    package enum UnsurePolicy: String, CaseIterable, Sendable { case run, skip }

    /// One piece of the author's SQL.
    package enum Statement: Hashable, Sendable {
        case repair(String)
        case set(key: String)
    }

    /// The format of the files that are written now. In format 1, a store that skipped the release which made a value
    /// required keeps its nils for the SQL to see, and any store may be taken to be past the step.
    package static let currentFormat: Int = 2

    /// The name without its number. A store knows a migration by it, so renumbering a file changes nothing.
    package var name: String
    package var from: Schema
    package var to: Schema
    /// The ids of the destructive changes that the author accepts.
    package var allowed: [String]
    /// SQL expressions over the old row, under the `Entity.attribute` of `to` that each one fills.
    package var values: [String: String]
    /// SQL statements that repair rows before anything else happens.
    package var repairs: [String]
    /// Without one, such a store is refused if the SQL would change it.
    package var ifUnsure: UnsurePolicy?
    package var format: Int = 1
    /// The cascades, as `Entity.relationship`, that fire for the objects of an entity that the step removes.
    package var cascades: [String] = []
    /// The ids of the changes that every real store is said to meet. They change nothing that the step does, so apps
    /// are not given them.
    package var assumed: [String] = []
    /// The names of the dropped migrations that this stands for, oldest first. A store must have had them all.
    package var retired: [String] = []

    package init(
        name: String, from: Schema, to: Schema, allowed: [String] = [], values: [String: String] = [:],
        repairs: [String] = [], ifUnsure: UnsurePolicy? = nil
    ) {
        self.name = name
        self.from = from
        self.to = to
        self.allowed = allowed
        self.values = values
        self.repairs = repairs
        self.ifUnsure = ifUnsure
    }

    /// The names under which a store records that it has had this.
    package var names: [String] { retired.isEmpty ? [name] : retired }
}

/// A schema and the migrations that lead to it, oldest first.
package struct SchemaHistory: Equatable, Sendable {
    package var schema: Schema
    package var migrations: [Migration]

    package init(_ schema: Schema, migrations: [Migration] = []) {
        self.schema = schema
        self.migrations = migrations
    }

    /// The migrations that a current store has had, retired ones included.
    package var names: [String] { migrations.flatMap(\.names) }
}
