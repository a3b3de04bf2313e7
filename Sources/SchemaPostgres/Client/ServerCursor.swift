/// Reads a query of any size a batch at a time, inside the open transaction. Other statements may run in between.
package final class ServerCursor {
    private let connection: ServerConnection
    private let name: ServerSQL = "_cursor\(Int(nextSerialNumber()))"
    /// Rows may be large, so the batches start small, and grow for as long as they stay light. It is zero at the end.
    private var size: Int = 16

    package init(_ query: ServerSQL, on connection: ServerConnection) throws {
        self.connection = connection
        try connection.rows("DECLARE \(name) NO SCROLL CURSOR FOR \(query)")
    }

    /// Nil at the end.
    package func next() throws -> ResultRows? {
        guard size > 0 else { return nil }
        let batch: ResultRows = try connection.rows("FETCH \(size) FROM \(name)")
        let weight: Int = batch.indices.reduce(1) { sum, row in
            (0..<batch.width).reduce(sum) { $0 + (batch.bytes(row, $1)?.count ?? 0) }
        }
        size = batch.count < size ? 0 : max(1, min(10_000, size * 4, size * (8 << 20) / weight))
        if size == 0 { try connection.rows("CLOSE \(name)") }
        return batch.count > 0 ? batch : nil
    }
}

extension ServerConnection {
    package func forEachBatch(of query: ServerSQL, _ body: (ResultRows) throws -> Void) throws {
        let cursor = try ServerCursor(query, on: self)
        while let batch = try cursor.next() { try body(batch) }
    }
}
