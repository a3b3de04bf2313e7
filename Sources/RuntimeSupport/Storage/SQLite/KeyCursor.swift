import SchemaStore

/// The keys that a query matched, in a temporary table. They are read a page at a time, in memory that does not
/// grow with their number, and with no lock on the store in between.
struct KeyCursor {
    private let connection: Connection
    /// Loops may nest, so each has its own range of the table's rows.
    private let start: Int64
    private var position: Int64
    private let end: Int64

    /// `keys` selects the keys first, and may select more to sort by.
    init(_ keys: SQL, on connection: Connection) throws {
        self.connection = connection
        try connection.execute("CREATE TEMP TABLE IF NOT EXISTS _cursor (key INTEGER)")
        start = try connection.value("SELECT max(rowid) FROM _cursor").integer ?? 0
        position = start
        end = start + Int64(try connection.execute("INSERT INTO _cursor SELECT _id FROM (\(keys))"))
    }

    /// The next keys, or none at the end.
    mutating func next(_ count: Int) throws -> [Int64] {
        var keys: [Int64] = []
        let last: Int64 = min(end, position + Int64(count))
        try connection.forEachRow(
            "SELECT key FROM _cursor WHERE rowid > \(.integer(position)) AND rowid <= \(.integer(last))"
        ) {
            keys.append($0.integer(at: 0))
        }
        position = last
        return keys
    }

    func close() { _ = try? connection.execute("DELETE FROM _cursor WHERE rowid > \(.integer(start))") }
}
