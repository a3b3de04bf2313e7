import SchemaPostgres

/// Keeps the text of statements that are written again and again with other values. Any thread may use it.
final class StatementCache<Shape: Hashable & Sendable>: Sendable {
    private static var capacity: Int { 500 }

    private let statements: Locked<[Shape: ServerSQL]> = Locked([:])

    /// The shape must hold all that the text depends on. A statement that binds anything but `values` is not kept.
    func statement(for shape: Shape, binding values: [Parameter], write: () throws -> ServerSQL) rethrows -> ServerSQL {
        if let known = statements.withLock({ $0[shape] }) { return known.binding(values) }
        let sql: ServerSQL = try write()
        if sql.binding(values) == sql {
            statements.withLock { if $0.count < StatementCache.capacity { $0[shape] = sql.binding([]) } }
        }
        return sql
    }
}
