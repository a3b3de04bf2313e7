import SchemaStore
import SchemagenCSQLite

// This runs for every value that is fetched, so it reads SQLite's own values and makes no `SQLValue` of them.
extension Statement: StoredRow {
    @_optimize(speed)
    package func copy(
        _ cells: UnsafeBufferPointer<Cell>, to values: UnsafeMutablePointer<SlotValue>,
        space: inout UnsafeMutableRawBufferPointer, weight: inout Int
    ) -> Int? {
        let handle: OpaquePointer = handle
        for cell in cells {
            let source: OpaquePointer? = sqlite3_column_value(handle, Int32(truncatingIfNeeded: cell.offset))
            let place: UnsafeMutablePointer<SlotValue> = values + cell.slot
            switch sqlite3_value_type(source) {
            case SQLITE_INTEGER:
                let integer: Int64 = sqlite3_value_int64(source)
                guard cell.holds(integer) else { return cell.slot }
                place.initialize(to: .integer(integer))
            case SQLITE_FLOAT:
                let real: Double = sqlite3_value_double(source)
                guard cell.holds(real) else { return cell.slot }
                place.initialize(to: .real(real))
            case SQLITE_TEXT:
                guard let value = Statement.text(of: source, as: cell, space: &space, weight: &weight) else {
                    return cell.slot
                }
                place.initialize(to: value)
            case SQLITE_BLOB:
                guard cell.shape == .data else { return cell.slot }
                let start: UnsafeRawPointer? = sqlite3_value_blob(source)
                let count = Int(sqlite3_value_bytes(source))
                place.initialize(to: .data(start.map { Data(bytes: $0, count: count) } ?? Data()))
                weight &+= count
            default: guard cell.isOptional else { return cell.slot }
            }
        }
        return nil
    }

    @inline(__always)
    private static func text(
        of source: OpaquePointer?, as cell: Cell, space: inout UnsafeMutableRawBufferPointer, weight: inout Int
    ) -> SlotValue? {
        let start: UnsafePointer<UInt8>? = sqlite3_value_text(source)
        let bytes = UnsafeBufferPointer(start: start, count: start == nil ? 0 : Int(sqlite3_value_bytes(source)))
        return cell.value(of: bytes, space: &space, weight: &weight)
    }
}
