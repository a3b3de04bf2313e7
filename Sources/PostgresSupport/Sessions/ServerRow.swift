import SchemaPostgres

/// The row of a result that a read stands on.
final class ServerRow: StoredRow {
    private let rows: ResultRows
    private let reader: ResultRows.Reader
    private let columns: UnsafeMutableBufferPointer<(type: ColumnType?, remainder: Int?)>
    @exclusivity(unchecked) fileprivate var offset: Int = 0
    @exclusivity(unchecked) fileprivate var isFinished: Bool = false

    fileprivate init(_ rows: ResultRows) {
        (self.rows, reader, columns) = (rows, rows.reader, .allocate(capacity: rows.width))
        for column in columns.indices {
            columns.initializeElement(at: column, to: (rows.type(of: column), rows.remainder(of: column)))
        }
    }

    deinit { columns.deallocate() }

    func integer(at column: Int) -> Int64 { reader.bytes(offset, column)?.integer ?? 0 }

    /// What no type of ours can hold reads as bytes, which then fail as any wrong value does.
    subscript(column: Int) -> SQLValue { rows.value(offset, column) ?? .blob([]) }

    func exactValue(at column: Int) -> SQLValue? { self[column] }

    func finish() { isFinished = true }

    func copy(
        _ cells: UnsafeBufferPointer<Cell>, to values: UnsafeMutablePointer<SlotValue>,
        space: inout UnsafeMutableRawBufferPointer, weight: inout Int
    ) -> Int? {
        for cell in cells {
            guard let bytes = reader.bytes(offset, cell.offset) else {
                if cell.isOptional { continue }
                return cell.slot
            }
            guard let value = value(of: bytes, as: cell, space: &space, weight: &weight) else { return cell.slot }
            (values + cell.slot).initialize(to: value)
        }
        return nil
    }

    @inline(__always)
    private func value(
        of bytes: UnsafeRawBufferPointer, as cell: Cell, space: inout UnsafeMutableRawBufferPointer, weight: inout Int
    )
        -> SlotValue?
    {
        switch columns[cell.offset].type {
        case .integer, .boolean: return cell.holds(bytes.integer) ? .integer(bytes.integer) : nil
        case .double, .float: return cell.holds(bytes.real) ? .real(bytes.real) : nil
        case .date:
            return reader.seconds(bytes, offset, remainder: columns[cell.offset].remainder).flatMap {
                cell.holds($0) ? .real($0) : nil
            }
        case .text, .json:
            return cell.value(of: bytes.assumingMemoryBound(to: UInt8.self), space: &space, weight: &weight)
        case .decimal: return cell.shape == .boxed ? bytes.decimal.map(SlotValue.text) : nil
        case .uuid: return cell.shape == .uuid ? .uuid(bytes.uuid) : nil
        case .data:
            weight &+= bytes.count
            return cell.shape == .data ? .data(Data(bytes)) : nil
        case nil: return nil
        }
    }
}

extension ResultRows {
    func forEachRow(_ body: (any StoredRow) throws -> Void) rethrows {
        guard count > 0 else { return }
        let row = ServerRow(self)
        let stored: any StoredRow = row
        while row.offset < count, !row.isFinished {
            try body(stored)
            row.offset += 1
        }
    }
}
