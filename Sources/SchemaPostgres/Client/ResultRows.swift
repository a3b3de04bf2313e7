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

    /// Nil for one that no Swift type of ours holds.
    package func type(of column: Int) -> ColumnType? { ColumnType(oid: PQftype(handle, Int32(column))) }

    /// For a column of dates, the one that has their remainders. `ColumnSelection` names those.
    package func remainder(of column: Int) -> Int? { type(of: column) == .date ? remainders[column] : nil }

    private lazy var remainders: [Int?] = (0..<width).map { column in
        let found: Int32 = type(of: column) == .date ? PQfnumber(handle, ColumnSelection.remainder(of: column)) : -1
        return found < 0 ? nil : Int(found)
    }

    /// Reads the values without counting references. It is good for as long as the rows live.
    @usableFromInline package struct Reader {
        @usableFromInline let handle: OpaquePointer

        /// Nil for NULL.
        @inlinable package func bytes(_ row: Int, _ column: Int) -> UnsafeRawBufferPointer? {
            let (row, column): (Int32, Int32) = (Int32(truncatingIfNeeded: row), Int32(truncatingIfNeeded: column))
            let length: Int32 = PQgetlength(handle, row, column)
            if length == 0, PQgetisnull(handle, row, column) == 1 { return nil }
            return UnsafeRawBufferPointer(start: PQgetvalue(handle, row, column), count: Int(length))
        }

        package func seconds(_ timestamp: UnsafeRawBufferPointer, _ row: Int, remainder: Int?) -> Double? {
            Instant(microseconds: timestamp.integer, remainder: remainder.flatMap { bytes(row, $0)?.real } ?? 0).seconds
        }
    }

    package var reader: Reader { Reader(handle: handle) }

    /// Nil for NULL.
    package func bytes(_ row: Int, _ column: Int) -> UnsafeRawBufferPointer? { reader.bytes(row, column) }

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
        switch type(of: column) {
        case nil: return nil
        case .integer, .boolean: return .integer(bytes.integer)
        case .double, .float: return bytes.real.isNaN ? nil : .real(bytes.real)
        case .decimal: return bytes.decimal.map(SQLValue.text)
        case .text: return .text(String(decoding: bytes, as: UTF8.self))
        // jsonb starts with the number of its format.
        case .json: return .text(String(decoding: bytes.dropFirst(bytes.first == 1 ? 1 : 0), as: UTF8.self))
        case .uuid: return .text(bytes.uuid.uuidString)
        case .data: return .blob(Array(bytes))
        case .date: return reader.seconds(bytes, row, remainder: remainder(of: column)).map(SQLValue.real)
        }
    }
}
