import SchemaStore
import SchemagenCSQLite

// This runs for every value that is fetched, so it reads SQLite's own values and makes no `SQLValue` of them.
extension Statement: StoredRow {
    /// Up to this length a String needs no allocation. Past the other, text would crowd the rows out of their page.
    private static var pagedTextLengths: ClosedRange<Int> { 16...512 }

    @_optimize(speed)
    func copy(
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
        switch cell.shape {
        case .uuid: return UUID(stored: bytes).map(SlotValue.uuid)
        case .enumeration: return cell.caseName(bytes).map(SlotValue.text)
        case .text, .boxed: break
        case .integer, .link, .real, .float, .data: return nil
        }
        var allBits: UInt8 = 0
        for byte in bytes { allBits |= byte }
        if allBits < 0x80, cell.shape == .text, pagedTextLengths.contains(bytes.count), bytes.count <= space.count {
            let end: Int = space.count &- bytes.count
            let copy: UnsafeMutableBufferPointer<UInt8> = space[end...].initializeMemory(
                as: UInt8.self, fromContentsOf: bytes)
            space = UnsafeMutableRawBufferPointer(rebasing: space[..<end])
            return .ascii(copy.baseAddress.unsafelyUnwrapped, count: Int32(bytes.count), wasRead: false)
        }
        weight &+= bytes.count
        return (allBits < 0x80 ? String(decoding: bytes, as: UTF8.self) : String(exactly: bytes)).map(SlotValue.text)
    }
}
