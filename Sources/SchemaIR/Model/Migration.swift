/// One recorded step of a schema's history, with its author's decisions.
package struct Migration: Hashable, Sendable {
    /// What becomes of the SQL in a store whose schema does not tell whether it is before the step or past it.
    package enum Presumption: String, CaseIterable, Sendable { case run, skip }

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
    package var ifUnsure: Presumption?

    package init(
        name: String, from: Schema, to: Schema, allowed: [String] = [], values: [String: String] = [:],
        repairs: [String] = [], ifUnsure: Presumption? = nil
    ) {
        self.name = name
        self.from = from
        self.to = to
        self.allowed = allowed
        self.values = values
        self.repairs = repairs
        self.ifUnsure = ifUnsure
    }
}

/// A schema and the migrations that lead to it, oldest first.
package struct SchemaHistory: Hashable, Sendable {
    package var schema: Schema
    package var migrations: [Migration]

    package init(_ schema: Schema, migrations: [Migration] = []) {
        self.schema = schema
        self.migrations = migrations
    }
}
