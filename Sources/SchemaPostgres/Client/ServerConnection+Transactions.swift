import SchemagenCPostgres

extension ServerConnection {
    /// Runs `body` in a transaction, and commits only if it returns. The statements that begin it may take locks.
    package func inTransaction<Result>(
        _ opening: [ServerSQL] = ["BEGIN ISOLATION LEVEL READ COMMITTED"], _ body: () throws -> Result
    ) throws -> Result {
        defer { if isInTransaction { _ = try? rows("ROLLBACK") } }
        try run(opening.map { Command($0, isReusable: false) })
        let result: Result = try body()
        try rows("COMMIT")
        return result
    }

    /// Runs a statement inside a transaction that goes on if it fails, and gives the failure.
    func attempt(_ sql: ServerSQL) throws -> ServerError? {
        do { try run(["SAVEPOINT attempt", sql, "RELEASE attempt"].map { Command($0, isReusable: false) }) } catch let
            error as ServerError
        {
            try rows("ROLLBACK TO attempt")
            return error
        }
        return nil
    }
}

/// Blocks for between half of a time and all of it, so that rivals who collided do not come back together.
package func pause(about time: Duration) {
    let microseconds: Double = time / .microseconds(1) * .random(in: 0.5...1)
    usleep(UInt32(min(microseconds, 999_999)))
}
