/// One recorded step of a schema's history, with its author's decisions.
package struct Migration: Equatable, Sendable {
    /// What becomes of the SQL in a store whose schema does not tell whether it is before the step or past it.
    package enum UnsurePolicy: String, CaseIterable, Sendable { case run, skip }

    /// One piece of the author's SQL.
    package enum Statement: Hashable, Sendable {
        case repair(String)
        case set(key: String)
    }

    /// What the author wrote for PostgreSQL, in place of SQLite's SQL.
    package struct PostgresSQL: Equatable, Sendable {
        /// Under the keys of `set`.
        package var values: [String: String]
        /// Under SQLite's text of each repair.
        package var repairs: [String: String]

        package init(values: [String: String] = [:], repairs: [String: String] = [:]) {
            (self.values, self.repairs) = (values, repairs)
        }
    }

    /// The format of the files that are written now. In format 1, a store that skipped the release which made a value
    /// required keeps its nils for the SQL to see, and any store may be taken to be past the step.
    package static let currentFormat: Int = 2

    private struct Fields: Equatable {
        var name: String
        var from: Schema
        var to: Schema
        var allowed: [String]
        var values: [String: String]
        var repairs: [String]
        var ifUnsure: UnsurePolicy?
        var format: Int = 1
        var cascades: [String] = []
        var assumed: [String] = []
        var retired: [String] = []
        var postgres: PostgresSQL = PostgresSQL()
    }

    private var fields: Box<Fields>

    package init(
        name: String, from: Schema, to: Schema, allowed: [String] = [], values: [String: String] = [:],
        repairs: [String] = [], ifUnsure: UnsurePolicy? = nil
    ) {
        fields = Box(
            Fields(
                name: name, from: from, to: to, allowed: allowed, values: values, repairs: repairs, ifUnsure: ifUnsure))
    }

    /// The name without its number. A store knows a migration by it, so renumbering a file changes nothing.
    package var name: String {
        get { fields.value.name }
        set { fields = fields.with { $0.name = newValue } }
    }

    package var from: Schema {
        get { fields.value.from }
        set { fields = fields.with { $0.from = newValue } }
    }

    package var to: Schema {
        get { fields.value.to }
        set { fields = fields.with { $0.to = newValue } }
    }

    /// The ids of the destructive changes that the author accepts.
    package var allowed: [String] {
        get { fields.value.allowed }
        set { fields = fields.with { $0.allowed = newValue } }
    }

    /// SQLite expressions over the old row, under the `Entity.attribute` of `to` that each one fills.
    package var values: [String: String] {
        get { fields.value.values }
        set { fields = fields.with { $0.values = newValue } }
    }

    /// SQLite statements that repair rows before anything else happens.
    package var repairs: [String] {
        get { fields.value.repairs }
        set { fields = fields.with { $0.repairs = newValue } }
    }

    package var postgres: PostgresSQL {
        get { fields.value.postgres }
        set { fields = fields.with { $0.postgres = newValue } }
    }

    /// Without one, such a store is refused if the SQL would change it.
    package var ifUnsure: UnsurePolicy? {
        get { fields.value.ifUnsure }
        set { fields = fields.with { $0.ifUnsure = newValue } }
    }

    package var format: Int {
        get { fields.value.format }
        set { fields = fields.with { $0.format = newValue } }
    }

    /// The cascades, as `Entity.relationship`, that fire for the objects of an entity that the step removes.
    package var cascades: [String] {
        get { fields.value.cascades }
        set { fields = fields.with { $0.cascades = newValue } }
    }

    /// The ids of the changes that every real store is said to meet. They change nothing that the step does, so apps
    /// are not given them.
    package var assumed: [String] {
        get { fields.value.assumed }
        set { fields = fields.with { $0.assumed = newValue } }
    }

    /// The names of the dropped migrations that this stands for, oldest first. A store must have had them all.
    package var retired: [String] {
        get { fields.value.retired }
        set { fields = fields.with { $0.retired = newValue } }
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
