/// One statement of a flight, and what to make of its outcome.
package struct Command {
    package let sql: ServerSQL
    /// Whether a connection may keep it prepared.
    package var isReusable: Bool
    /// Says in the schema's terms why the server refused it, or gives nil.
    package var explain: ((ServerError) -> (any Error)?)?
    /// Called once the flight is back, even if a later statement has failed.
    package var read: ((ResultRows) throws -> Void)?

    package init(
        _ sql: ServerSQL, isReusable: Bool = true, explain: ((ServerError) -> (any Error)?)? = nil,
        read: ((ResultRows) throws -> Void)? = nil
    ) {
        (self.sql, self.isReusable, self.explain, self.read) = (sql, isReusable, explain, read)
    }
}
