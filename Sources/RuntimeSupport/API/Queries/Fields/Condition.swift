/// A test on an object. A Bool attribute is one as it stands, and nil counts as false.
public typealias Condition = Field<Bool>

/// A `Condition`, or an optional Bool attribute. It is not for apps to conform to.
public protocol _Test {
    /// The same, as a type that is not optional.
    var _condition: Condition { get }
}

extension Field: _Test where Value._Unwrapped == Bool {
    /// The same, as a type that is not optional.
    public var _condition: Condition { Condition(term) }

    /// Turns true to false, and false or nil to true, in an `update`.
    public mutating func toggle() { self = Field(term.negated) }
}

// These are not generic. That lets the compiler check each part of a long condition by itself.

/// Whether both hold.
public func && (left: any _Test, right: any _Test) -> Condition {
    Condition(.all(left._condition.term.conjuncts + right._condition.term.conjuncts))
}

/// Whether either holds.
public func || (left: any _Test, right: any _Test) -> Condition {
    Condition(.any(left._condition.term.disjuncts + right._condition.term.disjuncts))
}

/// Whether either holds, the first being known already: `search.isEmpty || $0.title.contains(search)`.
///
/// There is no such `&&`: with it, a mistake in a long condition takes the compiler too long to explain.
@_disfavoredOverload
public func || (left: Bool, right: any _Test) -> Condition {
    left ? .always : Condition(.any(right._condition.term.disjuncts))
}

/// Whether the condition fails.
public prefix func ! (test: any _Test) -> Condition { Condition(test._condition.term.negated) }

extension Condition {
    static var always: Condition { Condition(.value(.integer(1))) }
}

/// Lets the closure of a `where` hold several conditions, and `if`, `else`, `switch` and `for`. An object has to pass all
/// the conditions that the closure reaches.
@resultBuilder
public enum _Conditions {
    /// The conditions so far.
    public struct List {
        fileprivate var all: Term?
    }

    /// One condition.
    public static func buildExpression(_ test: any _Test) -> List { List(all: test._condition.term) }
    /// Several lines.
    public static func buildBlock(_ first: List, _ others: List...) -> List {
        others.isEmpty ? first : buildArray([first] + others)
    }
    /// An `if` with no `else`.
    public static func buildOptional(_ list: List?) -> List { list ?? List() }
    /// One branch.
    public static func buildEither(first list: List) -> List { list }
    /// The other branch.
    public static func buildEither(second list: List) -> List { list }
    /// A loop.
    public static func buildArray(_ lists: [List]) -> List {
        let terms: [Term] = lists.flatMap { $0.all?.conjuncts ?? [] }
        return List(all: terms.count > 1 ? Term(.all(terms)) : terms.first)
    }

    /// The whole closure.
    public static func buildFinalResult(_ list: List) -> any _Test {
        if let all = list.all { Condition(all) } else { Condition.always }
    }
}
