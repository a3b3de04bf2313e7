import SchemaIR
import SchemaStore

/// Numbers the app's types, so that SQL can ask one of them whether two values are equal. Their JSON cannot tell: a set
/// writes its elements in any order, and a type may ignore some of what it writes.
enum ComparedTypes {
    private static let types: Locked<[any (Decodable & Equatable).Type]> = Locked([])

    static func number(of type: any (Decodable & Equatable).Type) -> SQLValue {
        types.withLock { types in
            let offset: Int = types.firstIndex { $0 == type } ?? types.count
            if offset == types.count { types.append(type) }
            return .integer(Int64(offset))
        }
    }

    static subscript(number: SQLValue) -> (any (Decodable & Equatable).Type)? {
        types.withLock { types in
            number.integer.flatMap { (0..<Int64(types.count)).contains($0) ? types[Int($0)] : nil }
        }
    }
}
