import SchemaStore

/// Numbers the app's types, so that SQL can ask one of them whether two values are equal. Their JSON cannot tell: a set
/// writes its elements in any order, and a type may ignore some of what it writes.
final class ComparedTypes: @unchecked Sendable {
    static let shared: ComparedTypes = ComparedTypes()

    private let lock: Lock = Lock()
    private var types: [any (Decodable & Equatable).Type] = []

    func number(of type: any (Decodable & Equatable).Type) -> SQLValue {
        lock.holding {
            let offset: Int = types.firstIndex { $0 == type } ?? types.count
            if offset == types.count { types.append(type) }
            return .integer(Int64(offset))
        }
    }

    subscript(number: SQLValue) -> (any (Decodable & Equatable).Type)? {
        lock.holding { number.integer.flatMap { (0..<Int64(types.count)).contains($0) ? types[Int($0)] : nil } }
    }
}

// A value that cannot be decoded equals nothing.
extension Decodable where Self: Equatable {
    static func areEqual(_ left: SQLValue, _ right: SQLValue) -> Bool {
        left.decoded(as: Self.self).map { $0 == right.decoded(as: Self.self) } ?? false
    }

    /// The element comes inside an array of one.
    static func array(_ array: SQLValue, holds element: SQLValue) -> Bool {
        guard let wanted = element.decoded(as: [Self].self)?.first else { return false }
        return array.decoded(as: [Self].self)?.contains(wanted) ?? false
    }
}
