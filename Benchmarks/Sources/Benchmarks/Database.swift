import Foundation
import SchemagenCSQLite

/// The baseline's thin layer over SQLite's C API, with the same durability and foreign keys as the runtime.
final class Database {
    private var handle: OpaquePointer?
    private var statements: [OpaquePointer?] = []

    init(_ url: URL) throws {
        let flags: Int32 = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX
        try check(sqlite3_open_v2(url.path, &handle, flags, nil))
        try execute(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; SELECT 1 FROM sqlite_schema")
    }

    deinit {
        for statement in statements { sqlite3_finalize(statement) }
        sqlite3_close(handle)
    }

    var lastKey: Int64 { sqlite3_last_insert_rowid(handle) }

    func execute(_ sql: String) throws { try check(sqlite3_exec(handle, sql, nil, nil, nil)) }

    func prepare(_ sql: String) throws -> OpaquePointer? {
        var statement: OpaquePointer?
        try check(sqlite3_prepare_v2(handle, sql, -1, &statement, nil))
        statements.append(statement)
        return statement
    }

    func run(_ statement: OpaquePointer?) throws {
        sqlite3_step(statement)
        try check(sqlite3_reset(statement))
    }

    func rows<Row>(_ sql: String, _ read: (OpaquePointer?) throws -> Row) throws -> [Row] {
        let select: OpaquePointer? = try prepare(sql)
        var rows: [Row] = []
        while sqlite3_step(select) == SQLITE_ROW { rows.append(try read(select)) }
        return rows
    }

    func keys(_ sql: String) throws -> [Int64] { try rows(sql) { sqlite3_column_int64($0, 0) } }
    func texts(_ sql: String) throws -> [String] { try rows(sql) { text($0, 0) } }

    private func check(_ code: Int32) throws {
        if code != SQLITE_OK { throw Failure(String(cString: sqlite3_errmsg(handle))) }
    }
}

func text(_ statement: OpaquePointer?, _ column: Int32) -> String {
    let start: UnsafePointer<UInt8>? = sqlite3_column_text(statement, column)
    return String(
        decoding: UnsafeBufferPointer(start: start, count: Int(sqlite3_column_bytes(statement, column))), as: UTF8.self)
}

func bind(_ text: String, to statement: OpaquePointer?, at position: Int32) {
    sqlite3_bind_text(
        statement, position, text, Int32(text.utf8.count), unsafeBitCast(-1, to: sqlite3_destructor_type.self))
}
