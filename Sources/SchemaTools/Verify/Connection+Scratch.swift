import SchemaGate
import SchemaIR
import SchemaStore

extension Connection {
    /// An empty store of a schema in memory, set up as it is while a migration runs.
    static func scratchStore(of schema: Schema) throws -> Connection {
        try scratchStore { _ = try Migrator($0, to: SchemaHistory(schema)).run() }
    }
}
