import SchemaIR
import SchemaStore

/// What the loops over whole rows need to know of a column. It holds no reference, because counting references to a
/// `Property` for each value would cost more than SQLite takes to produce it.
package struct Cell {
    package enum Shape { case integer, link, real, float, text, enumeration, uuid, data, boxed }

    package let slot: Int
    /// The offset in a selected row.
    package let offset: Int
    package let shape: Shape
    package let isOptional: Bool
    let hasBounds: Bool
    private let integers: ClosedRange<Int64>
    private let cases: UnsafeBufferPointer<(bytes: UnsafeBufferPointer<UInt8>, name: String)>

    init(_ attribute: AttributeMap) {
        let type: ValueType = attribute.declaration.type
        (slot, offset) = (attribute.slot, attribute.columnOffset)
        (isOptional, hasBounds) = (type.isOptional, !attribute.declaration.bounds.isEmpty)
        shape =
            switch type.scalar {
            case .bool, .int, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32: .integer
            case .double, .timeInterval, .date: .real
            case .float: .float
            case .string: .text
            case .uuid: .uuid
            case .data: .data
            case .decimal, .url: .boxed
            case nil: type.isStructured ? .boxed : .enumeration
            }
        // An Int has 32 bits on most Apple Watches, and the store may have been written elsewhere.
        integers = type.scalar == .int ? Int64(Int.min)...Int64(Int.max) : type.scalar?.integerRange ?? 0...1
        var names: [String] = []
        if case .enumeration(let name) = type.unwrapped {
            names = attribute.owner.mapping.layout.index.enums[name]?.cases.map(\.name) ?? []
        }
        cases = .init(keeping: names.map { (UnsafeBufferPointer(keeping: Array($0.utf8)), $0) })
    }

    init(_ toOne: RelationshipMap) {
        (slot, offset, shape) = (toOne.slot, toOne.columnOffset, .link)
        (isOptional, hasBounds) = (!toOne.isRequired, false)
        (integers, cases) = (0...Int64.firstProvisionalKey - 1, .init(start: nil, count: 0))
    }

    @inline(__always)
    package func holds(_ integer: Int64) -> Bool { (shape == .integer || shape == .link) && integers.contains(integer) }

    @inline(__always)
    package func holds(_ real: Double) -> Bool {
        shape == .real ? !real.isNaN : shape == .float && Double(Float(real)) == real
    }

    /// Up to this length a String needs no allocation. Past the other, text would crowd the rows out of their page.
    private static var pagedTextLengths: ClosedRange<Int> { 16...512 }

    /// What a slot holds for some stored text, or nil if that is not of the column's type.
    @inline(__always)
    package func value(
        of bytes: UnsafeBufferPointer<UInt8>, space: inout UnsafeMutableRawBufferPointer, weight: inout Int
    ) -> SlotValue? {
        switch shape {
        case .uuid: return UUID(stored: bytes).map(SlotValue.uuid)
        case .enumeration: return caseName(bytes).map(SlotValue.text)
        case .text, .boxed: break
        case .integer, .link, .real, .float, .data: return nil
        }
        var allBits: UInt8 = 0
        for byte in bytes { allBits |= byte }
        if allBits < 0x80, shape == .text, Cell.pagedTextLengths.contains(bytes.count), bytes.count <= space.count {
            let end: Int = space.count &- bytes.count
            let copy: UnsafeMutableBufferPointer<UInt8> = space[end...].initializeMemory(
                as: UInt8.self, fromContentsOf: bytes)
            space = UnsafeMutableRawBufferPointer(rebasing: space[..<end])
            return .ascii(copy.baseAddress.unsafelyUnwrapped, count: Int32(bytes.count), wasRead: false)
        }
        weight &+= bytes.count
        return (allBits < 0x80 ? String(decoding: bytes, as: UTF8.self) : String(exactly: bytes)).map(SlotValue.text)
    }

    /// The enum's case that has these bytes for its name.
    @inline(__always)
    private func caseName(_ bytes: UnsafeBufferPointer<UInt8>) -> String? {
        for offset in cases.indices where cases[offset].bytes.count == bytes.count {
            if cases[offset].bytes.elementsEqual(bytes) { return cases[offset].name }
        }
        return nil
    }

    /// Whether a value that a setter has written is certainly of the column's type. Swift's types see to most of that.
    @inline(__always)
    func plainlyFits(_ value: borrowing SlotValue) -> Bool {
        switch value {
        case .null: isOptional
        case .real(let real): !real.isNaN
        case .boxed, .list: false
        case .integer, .text, .ascii, .uuid, .data: true
        }
    }
}

extension UnsafeBufferPointer {
    /// A copy that lasts as long as the process.
    init(keeping elements: [Element]) {
        let buffer: UnsafeMutableBufferPointer<Element> = .allocate(capacity: elements.count)
        _ = buffer.initialize(fromContentsOf: elements)
        self.init(buffer)
    }
}
