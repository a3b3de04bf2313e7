import SchemaStore

/// Judges the values that SQL computes for an update's attributes, as a save would.
final class ValueChecks {
    private let attributes: [AttributeMap]
    /// For each attribute, the least and the greatest number that has passed. All between them pass too.
    @exclusivity(unchecked) private var integers: [(least: Int64, greatest: Int64)]
    @exclusivity(unchecked) private var reals: [(least: Double, greatest: Double)]
    /// SQLite passes on only the text of what a function throws.
    private(set) var failure: PersistenceError?

    init(_ attributes: [AttributeMap]) {
        self.attributes = attributes
        integers = Array(repeating: (.max, .min), count: attributes.count)
        reals = Array(repeating: (.infinity, -.infinity), count: attributes.count)
    }

    @inline(__always)
    func passes(_ value: SQLValue, at offset: Int) -> Bool {
        switch value {
        case .integer(let number) where number >= integers[offset].least && number <= integers[offset].greatest: true
        case .real(let number) where number >= reals[offset].least && number <= reals[offset].greatest: true
        default: validate(value, at: offset)
        }
    }

    private func validate(_ value: SQLValue, at offset: Int) -> Bool {
        do { try attributes[offset].validate(value) } catch {
            failure = PersistenceError(error)
            return false
        }
        if case .integer(let number) = value {
            integers[offset] = (min(integers[offset].least, number), max(integers[offset].greatest, number))
        } else if case .real(let number) = value {
            reals[offset] = (min(reals[offset].least, number), max(reals[offset].greatest, number))
        }
        return true
    }
}
