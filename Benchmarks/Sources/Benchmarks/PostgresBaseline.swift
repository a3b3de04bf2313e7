import Foundation
import SchemagenCPostgres

/// Each piece of work on libpq, as an expert would write it by hand: prepared statements, binary values, and one round trip
/// wherever a pipeline allows it.
final class PostgresBaseline {
    private typealias Value = [UInt8]

    /// Whether a save promises what a model's does: it loses no rival's update, and the fate of a lost commit can be looked up.
    /// For that it has to have its transaction's id before it sends COMMIT, which takes a second round trip.
    var isSafe: Bool = true

    private let handle: OpaquePointer?

    init(_ url: String) throws {
        handle = PQconnectdb(url)
        guard PQstatus(handle) == CONNECTION_OK else { throw Failure(String(cString: PQerrorMessage(handle))) }
        try execute("SET client_min_messages = warning")
    }

    deinit { PQfinish(handle) }

    func execute(_ sql: String) throws { PQclear(try checked(PQexec(handle, sql))) }

    /// Call it once the tables exist.
    func prepare() throws {
        let book: String =
            "INSERT INTO shop.book (title, year, price, isinprint, addedat, author) VALUES ($1, $2, $3, $4, $5,"
        for (name, sql) in [
            "begin": "BEGIN", "commit": "COMMIT",
            "find": "SELECT _id, name, email FROM shop.author WHERE email = $1",
            "identify": "SELECT pg_current_xact_id()",
            "lock": "SELECT name, pg_current_xact_id() FROM shop.author WHERE _id = $1 FOR NO KEY UPDATE",
            "rename": "UPDATE shop.author SET name = $2 WHERE _id = $1",
            "newAuthor": "INSERT INTO shop.author (name, email) VALUES ($1, $2) RETURNING _id",
            "newBook": "\(book) currval('shop._schemagen_keys') - $6) RETURNING _id",
            "books": "SELECT _id, title, year, price, isinprint, addedat, author FROM shop.book ORDER BY _id",
        ] {
            PQclear(try checked(PQprepare(handle, name, sql, 0, nil)))
        }
    }

    func find(_ email: String) throws -> AuthorRow? {
        send("find", [Array(email.utf8)])
        let result: OpaquePointer? = try next()
        defer { PQclear(result) }
        return PQntuples(result) == 0
            ? nil : AuthorRow(key: integer(result, 0, 0), name: text(result, 0, 1), email: text(result, 0, 2))
    }

    func rename(_ key: Int64, from old: String, to name: String) throws {
        guard isSafe else {
            send("rename", [bytes(key), Array(name.utf8)])
            return PQclear(try next())
        }
        PQenterPipelineMode(handle)
        send("begin", [])
        send("lock", [bytes(key)])
        try finishFlight(of: 2) { if text($0, 0, 0) != old { throw Failure("a conflict") } }
        send("rename", [bytes(key), Array(name.utf8)])
        send("commit", [])
        try finishFlight(of: 2)
        PQexitPipelineMode(handle)
    }

    /// One transaction. It reads the answers now and then, so that neither side's buffer fills.
    func create(_ authors: ArraySlice<AuthorRow>) throws {
        PQenterPipelineMode(handle)
        send("begin", [])
        var unread: Int = 1
        for author in authors {
            send("newAuthor", [Array(author.name.utf8), Array(author.email.utf8)])
            for (offset, book) in author.books.enumerated() {
                let time = Int64(book.addedAt.timeIntervalSinceReferenceDate * 1e6) + PostgresBaseline.epoch
                send(
                    "newBook",
                    [
                        Array(book.title.utf8), bytes(Int64(book.year)), bytes(book.price.bitPattern),
                        [book.isInPrint ? 1 : 0], bytes(time),
                        bytes(Int64(offset + 1)),
                    ])
            }
            unread += 1 + author.books.count
            guard unread > 1000 else { continue }
            PQsendFlushRequest(handle)
            PQflush(handle)
            for _ in 0..<exchange(&unread, with: 0) { PQclear(try next()) }
        }
        if isSafe {
            send("identify", [])
            try finishFlight(of: exchange(&unread, with: 0) + 1)
        }
        send("commit", [])
        try finishFlight(of: unread + 1)
        PQexitPipelineMode(handle)
    }

    func books() throws -> [BookRow] {
        send("books", [])
        let result: OpaquePointer? = try next()
        defer { PQclear(result) }
        return (0..<PQntuples(result)).map { row in
            BookRow(
                key: integer(result, row, 0), title: text(result, row, 1), year: Int(integer(result, row, 2)),
                price: Double(bitPattern: UInt64(bitPattern: integer(result, row, 3))),
                isInPrint: PQgetvalue(result, row, 4).pointee != 0,
                addedAt: Date(
                    timeIntervalSinceReferenceDate: Double(integer(result, row, 5) - PostgresBaseline.epoch) / 1e6),
                author: PQgetisnull(result, row, 6) == 1 ? nil : integer(result, row, 6))
        }
    }

    /// A digest of every value and link, whatever keys the rows have.
    func contents() throws -> String {
        let rows: String =
            "concat_ws(' ', name, email, title, year, price, isinprint, addedat) AS r FROM shop.author a LEFT JOIN shop.book ON author = a._id"
        let result: OpaquePointer? = try checked(
            PQexec(handle, "SELECT md5(string_agg(r, ',' ORDER BY r)) FROM (SELECT \(rows)) AS all_rows"))
        defer { PQclear(result) }
        return text(result, 0, 0)
    }

    /// From 2000 to 2001, in microseconds.
    private static let epoch: Int64 = 366 * 86_400_000_000

    private func send(_ name: String, _ values: [Value]) {
        Array(values.joined()).withUnsafeBytes { all in
            var next: UnsafePointer<CChar>? = all.baseAddress?.assumingMemoryBound(to: CChar.self)
            let pointers: [UnsafePointer<CChar>?] = values.map { exchange(&next, with: next?.advanced(by: $0.count)) }
            PQsendQueryPrepared(
                handle, name, Int32(values.count), pointers, values.map { Int32($0.count) }, values.map { _ in 1 }, 1)
        }
    }

    /// Waits for the answers to some statements, and hands over the last.
    private func finishFlight(of count: Int, read: (OpaquePointer?) throws -> Void = { _ in }) throws {
        PQpipelineSync(handle)
        for number in 1...count {
            let result: OpaquePointer? = try next()
            defer { PQclear(result) }
            if number == count { try read(result) }
        }
        PQclear(PQgetResult(handle))
    }

    private func next() throws -> OpaquePointer? {
        let result: OpaquePointer? = try checked(PQgetResult(handle))
        PQclear(PQgetResult(handle))
        return result
    }

    private func checked(_ result: OpaquePointer?) throws -> OpaquePointer? {
        guard [PGRES_COMMAND_OK, PGRES_TUPLES_OK].contains(PQresultStatus(result)) else {
            throw Failure(String(cString: PQresultErrorMessage(result)))
        }
        return result
    }

    private func bytes(_ number: some FixedWidthInteger) -> Value { withUnsafeBytes(of: number.bigEndian, Array.init) }

    private func integer(_ result: OpaquePointer?, _ row: Int32, _ column: Int32) -> Int64 {
        Int64(bigEndian: UnsafeRawPointer(PQgetvalue(result, row, column)).loadUnaligned(as: Int64.self))
    }

    private func text(_ result: OpaquePointer?, _ row: Int32, _ column: Int32) -> String {
        String(
            decoding: UnsafeRawBufferPointer(
                start: PQgetvalue(result, row, column), count: Int(PQgetlength(result, row, column))), as: UTF8.self)
    }
}
