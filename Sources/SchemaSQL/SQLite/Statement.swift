import SchemagenCSQLite

/// Tells SQLite to copy the bytes that it is given.
package var transient: sqlite3_destructor_type { unsafeBitCast(-1, to: sqlite3_destructor_type.self) }

/// A prepared statement, and the row that it stands on.
package final class Statement {
    private static var largeValue: Int { 1 << 16 }

    package let text: String
    package let handle: OpaquePointer
    private unowned(unsafe) let connection: Connection
    @exclusivity(unchecked) package private(set) var isRunning: Bool = false
    /// Whether a list or a large value is bound, which a kept statement must not go on holding.
    @exclusivity(unchecked) private var holdsMemory: Bool = false
    @exclusivity(unchecked) private var isFinished: Bool = false

    package init(_ text: String, on connection: Connection) throws {
        var prepared: OpaquePointer?
        var hasMore: Bool = false
        try text.withCString { start in
            var rest: UnsafePointer<CChar>?
            try connection.check(sqlite3_prepare_v2(connection.handle, start, -1, &prepared, &rest), sql: text)
            guard let rest, rest.pointee != 0 else { return }
            // What follows may be only white space or a comment, which prepares to nothing.
            var next: OpaquePointer?
            hasMore = sqlite3_prepare_v2(connection.handle, rest, -1, &next, nil) != SQLITE_OK || next != nil
            sqlite3_finalize(next)
        }
        guard let prepared, !hasMore else {
            sqlite3_finalize(prepared)
            throw StoreError(.sqlite, "expected exactly one SQL statement", sql: text)
        }
        self.text = text
        self.connection = connection
        handle = prepared
    }

    deinit { sqlite3_finalize(handle) }

    package var parameterCount: Int { Int(sqlite3_bind_parameter_count(handle)) }
    package var columnCount: Int { Int(sqlite3_column_count(handle)) }
    /// Whether the statement gives rows and changes nothing.
    package var isQuery: Bool { columnCount > 0 && sqlite3_stmt_readonly(handle) != 0 }
    package var columnNames: [String] {
        (0..<columnCount).map { String(cString: sqlite3_column_name(handle, Int32($0))) }
    }

    package func bind(_ bindings: [SQL.Binding]) throws {
        for (offset, binding) in bindings.enumerated() {
            if case .value(let value) = binding {
                try bind(value, at: offset)
            } else {
                holdsMemory = true
                try connection.check(ValueList.bind(binding, to: handle, at: Int32(offset + 1)), sql: text)
            }
        }
    }

    /// Binds the variable at an offset that counts from 0.
    package func bind(_ value: SQLValue, at offset: Int) throws {
        let position: Int32 = Int32(truncatingIfNeeded: offset + 1)
        let code: Int32
        switch value {
        case .null: code = sqlite3_bind_null(handle, position)
        case .integer(let integer): code = sqlite3_bind_int64(handle, position, integer)
        case .real(let real): code = sqlite3_bind_double(handle, position, real)
        case .text(let text):
            code = text.withSQLiteBytes { sqlite3_bind_text64(handle, position, $0, $1, transient, UInt8(SQLITE_UTF8)) }
            if text.utf8.count > Statement.largeValue { holdsMemory = true }
        case .blob(let bytes):
            code = bytes.withSQLiteBytes { sqlite3_bind_blob64(handle, position, $0, $1, transient) }
            if bytes.count > Statement.largeValue { holdsMemory = true }
        }
        if code != SQLITE_OK { try connection.check(code, sql: text) }
    }

    /// Moves to the next row, and says whether there is one.
    package func step() throws -> Bool {
        if !isRunning {
            isRunning = true
            connection.trace?(text)
        }
        if isFinished { return false }
        let code: Int32 = sqlite3_step(handle)
        if code == SQLITE_ROW { return true }
        if code != SQLITE_DONE { try connection.check(code, sql: text) }
        return false
    }

    /// Runs a statement that gives no rows, and readies it to run again. A large value has to be bound again.
    package func run() throws {
        defer { reset() }
        while try step() {}
    }

    /// Has the next step find no row.
    package func finish() { isFinished = true }

    package func reset() {
        sqlite3_reset(handle)
        (isRunning, isFinished) = (false, false)
        if holdsMemory {
            sqlite3_clear_bindings(handle)
            holdsMemory = false
        }
    }

    package subscript(column: Int) -> SQLValue {
        SQLValue(sqlite3_column_value(handle, Int32(truncatingIfNeeded: column)))
    }

    /// The column's value, or nil if it is text that is not UTF-8, which `subscript` would quietly repair.
    package func exactValue(at column: Int) -> SQLValue? {
        let source: OpaquePointer? = sqlite3_column_value(handle, Int32(truncatingIfNeeded: column))
        guard sqlite3_value_type(source) == SQLITE_TEXT else { return SQLValue(source) }
        return String(exactly: SQLValue.textBytes(of: source)).map(SQLValue.text)
    }

    package func integer(at column: Int) -> Int64 { sqlite3_column_int64(handle, Int32(truncatingIfNeeded: column)) }
}

extension String {
    /// Nil for bytes that are not UTF-8.
    package init?(exactly bytes: UnsafeBufferPointer<UInt8>) {
        self.init(decoding: bytes, as: UTF8.self)
        // A repair always changes the length, but for a cut-off sequence of three bytes, which begins with 0xF0 or more.
        guard utf8.count == bytes.count else { return nil }
        var marks: UInt8 = 0
        for byte in bytes { marks |= byte }
        guard marks < 0xF0 || withUTF8({ $0.elementsEqual(bytes) }) else { return nil }
    }
}

extension SQLValue {
    /// Copies an `sqlite3_value`.
    @inline(__always)
    package init(_ value: OpaquePointer?) {
        switch sqlite3_value_type(value) {
        case SQLITE_INTEGER: self = .integer(sqlite3_value_int64(value))
        case SQLITE_FLOAT: self = .real(sqlite3_value_double(value))
        case SQLITE_TEXT: self = .text(String(decoding: SQLValue.textBytes(of: value), as: UTF8.self))
        case SQLITE_BLOB:
            let start: UnsafeRawPointer? = sqlite3_value_blob(value)
            self = .blob(Array(UnsafeRawBufferPointer(start: start, count: Int(sqlite3_value_bytes(value)))))
        default: self = .null
        }
    }

    package static func textBytes(of value: OpaquePointer?) -> UnsafeBufferPointer<UInt8> {
        let start: UnsafePointer<UInt8>? = sqlite3_value_text(value)
        return UnsafeBufferPointer(start: start, count: start == nil ? 0 : Int(sqlite3_value_bytes(value)))
    }

    /// Makes this the result of a function or of a virtual table's column.
    package func give(to context: OpaquePointer?) {
        switch self {
        case .null: sqlite3_result_null(context)
        case .integer(let integer): sqlite3_result_int64(context, integer)
        case .real(let real): sqlite3_result_double(context, real)
        case .text(let text):
            text.withSQLiteBytes { sqlite3_result_text64(context, $0, $1, transient, UInt8(SQLITE_UTF8)) }
        case .blob(let bytes): bytes.withSQLiteBytes { sqlite3_result_blob64(context, $0, $1, transient) }
        }
    }
}

// SQLite reads a null pointer as NULL, so empty text and empty blobs need a pointer that is not null.

extension String {
    fileprivate func withSQLiteBytes<Result>(_ body: (UnsafePointer<CChar>, UInt64) -> Result) -> Result {
        withCString { body($0, UInt64(utf8.count)) }
    }
}

extension [UInt8] {
    fileprivate func withSQLiteBytes<Result>(_ body: (UnsafeRawPointer?, UInt64) -> Result) -> Result {
        (isEmpty ? [0] : self).withUnsafeBytes { body($0.baseAddress, UInt64(count)) }
    }
}
