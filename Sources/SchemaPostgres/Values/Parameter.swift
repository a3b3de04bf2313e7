/// A value that PostgreSQL cannot hold. It never repeats the value.
package struct UnstorableValue: Error {
    /// Completes a sentence that begins with the value's name.
    package let explanation: String
}

/// A bound value, in PostgreSQL's binary form.
package struct Parameter: Equatable, Sendable {
    private(set) var type: UInt32
    /// Nil for NULL.
    let bytes: [UInt8]?
    /// What follows its number in SQL.
    let cast: String

    init(type: UInt32, bytes: [UInt8]?, cast: String) { (self.type, self.bytes, self.cast) = (type, bytes, cast) }

    /// A date loses its remainder.
    package init(_ value: SQLValue, as type: ColumnType) throws(UnstorableValue) {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(max(16, value.byteCount))
        try bytes.append(value, as: type)
        self.init(type: type.oids.value, bytes: value == .null ? nil : bytes, cast: type.cast)
    }

    package init(_ integer: Int64) {
        self.init(
            type: ColumnType.integer.oids.value, bytes: withUnsafeBytes(of: integer.bigEndian, Array.init),
            cast: "::bigint")
    }

    package init(text: String) throws(UnstorableValue) { try self.init(.text(text), as: .text) }

    /// The same, with its type said by its cast alone. The server then refuses SQL that has it only inside quotes.
    package var undeclared: Parameter {
        var copy: Parameter = self
        copy.type = 0
        return copy
    }

    package init(keys: [Int64]) {
        var array = ValueArray(.integer)
        for key in keys { array.append(key) }
        self = array.parameters[0]
    }
}

extension ColumnType {
    var cast: String { self == .decimal ? "::text::numeric" : "::" + rawValue }
}

extension [Parameter] {
    /// The three lists that libpq takes. They and the values share one block of memory.
    func withPointers(
        _ body: (UnsafePointer<UnsafePointer<CChar>?>, _ lengths: UnsafePointer<Int32>, _ formats: UnsafePointer<Int32>)
            -> Bool
    ) -> Bool {
        let pointerSize: Int = MemoryLayout<UnsafePointer<CChar>?>.stride
        let size: Int = reduce(1) { $0 + pointerSize + 8 + ($1.bytes?.count ?? 0) }
        let block: UnsafeMutableRawPointer = .allocate(byteCount: size, alignment: pointerSize)
        defer { block.deallocate() }
        let values = block.initializeMemory(as: UnsafePointer<CChar>?.self, repeating: nil, count: count)
        let lengths = (block + count * pointerSize).initializeMemory(as: Int32.self, repeating: 0, count: count)
        let formats = UnsafeMutableRawPointer(lengths + count).initializeMemory(
            as: Int32.self, repeating: 1, count: count)
        var next = UnsafeMutableRawPointer(formats + count)
        for offset in indices {
            self[offset].bytes?.withUnsafeBytes { bytes in
                UnsafeMutableRawBufferPointer(start: next, count: bytes.count).copyMemory(from: bytes)
                values[offset] = UnsafePointer(next.bindMemory(to: CChar.self, capacity: bytes.count))
                lengths[offset] = Int32(clamping: bytes.count)
                next += bytes.count
            }
        }
        return body(values, lengths, formats)
    }
}
