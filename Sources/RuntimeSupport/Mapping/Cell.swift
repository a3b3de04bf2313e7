import SchemaIR
import SchemaStore

/// What the loops over whole rows need to know of a column. It holds no reference, because counting references to a
/// `Property` for each value would cost more than SQLite takes to produce it.
struct Cell {
    /// The types that are common and quick to check. Values of the others take the full check.
    enum Shape { case text, integer, bool, real, link, other }

    let slot: Int
    /// The offset in a selected row.
    let offset: Int
    let shape: Shape
    let isOptional: Bool
    let hasBounds: Bool

    init(_ attribute: AttributeMap) {
        (slot, offset) = (attribute.slot, attribute.columnOffset)
        isOptional = attribute.declaration.type.isOptional
        hasBounds = !attribute.declaration.bounds.isEmpty
        shape =
            switch attribute.declaration.type.scalar {
            case .string: .text
            case .int, .int64: .integer
            case .bool: .bool
            case .double, .timeInterval, .date: .real
            default: .other
            }
    }

    init(_ toOne: RelationshipMap) {
        (slot, offset, shape) = (toOne.slot, toOne.columnOffset, .link)
        (isOptional, hasBounds) = (!toOne.isRequired, false)
    }

    /// Whether the value is certainly of the column's type, and needs no decoding.
    @inline(__always)
    func plainlyFits(_ value: borrowing SQLValue) -> Bool {
        switch value {
        case .null: isOptional
        case .text: shape == .text
        case .integer(let integer):
            (shape == .integer && Int(exactly: integer) != nil) || (shape == .link && integer.isRowKey)
                || (shape == .bool && integer & ~1 == 0)
        case .real(let real): shape == .real && !real.isNaN
        case .blob: false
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
