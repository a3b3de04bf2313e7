import SchemagenCPostgres

/// The rows that one statement gave, in PostgreSQL's binary form.
package final class ResultRows {
    package let count: Int
    package let width: Int
    private let handle: OpaquePointer

    init(_ handle: OpaquePointer) {
        self.handle = handle
        (count, width) = (Int(PQntuples(handle)), Int(PQnfields(handle)))
    }

    deinit { PQclear(handle) }

    package var indices: Range<Int> { 0..<count }
    package var columnNames: [String] { (0..<width).map { String(cString: PQfname(handle, Int32($0))) } }

    /// How many rows an INSERT, an UPDATE or a DELETE has changed.
    package var changedCount: Int { Int(String(cString: PQcmdTuples(handle))) ?? 0 }

    /// Each column's type, or nil for one that no Swift type of ours holds.
    package private(set) lazy var types: [ColumnType?] = (0..<width).map { ColumnType(oid: PQftype(handle, Int32($0))) }

    /// For a column of dates, the one that has their remainders. `ColumnSelection` names those.
    package private(set) lazy var remainders: [Int?] = types.indices.map { column in
        let found: Int32 = types[column] == .date ? PQfnumber(handle, ColumnSelection.remainder(of: column)) : -1
        return found < 0 ? nil : Int(found)
    }

    /// Nil for NULL.
    @inline(__always)
    package func bytes(_ row: Int, _ column: Int) -> UnsafeRawBufferPointer? {
        let (row, column): (Int32, Int32) = (Int32(truncatingIfNeeded: row), Int32(truncatingIfNeeded: column))
        let length: Int32 = PQgetlength(handle, row, column)
        if length == 0, PQgetisnull(handle, row, column) == 1 { return nil }
        return UnsafeRawBufferPointer(start: PQgetvalue(handle, row, column), count: Int(length))
    }

    /// An integer of any width, or a boolean as 0 or 1. NULL is 0.
    package func integer(_ row: Int, _ column: Int) -> Int64 { bytes(row, column)?.integer ?? 0 }

    package func text(_ row: Int, _ column: Int) -> String? {
        bytes(row, column).map { String(decoding: $0, as: UTF8.self) }
    }

    /// One column of integers, without its NULLs.
    package func integers(_ column: Int = 0) -> [Int64] { indices.compactMap { bytes($0, column)?.integer } }

    /// The value as SQLite would hold it. It is nil for another type, and for NaN or an infinite date or number.
    package func value(_ row: Int, _ column: Int) -> SQLValue? {
        guard let bytes = bytes(row, column) else { return .null }
        switch types[column] {
        case nil: return nil
        case .integer, .boolean: return .integer(bytes.integer)
        case .double, .float: return bytes.real.isNaN ? nil : .real(bytes.real)
        case .decimal: return bytes.decimal.map(SQLValue.text)
        case .text: return .text(String(decoding: bytes, as: UTF8.self))
        // jsonb starts with the number of its format.
        case .json: return .text(String(decoding: bytes.dropFirst(bytes.first == 1 ? 1 : 0), as: UTF8.self))
        case .uuid: return .text(bytes.uuid.uuidString)
        case .data: return .blob(Array(bytes))
        case .date: return seconds(bytes, row, remainder: remainders[column]).map(SQLValue.real)
        }
    }

    @inline(__always)
    package func seconds(_ timestamp: UnsafeRawBufferPointer, _ row: Int, remainder: Int?) -> Double? {
        Instant(microseconds: timestamp.integer, remainder: remainder.flatMap { bytes(row, $0)?.real } ?? 0).seconds
    }
}
