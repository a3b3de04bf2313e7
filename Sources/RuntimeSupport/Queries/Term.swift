import SchemaIR
import SchemaStore

/// The object that a closure of a query is about, and a way from it through to-ones.
struct Path {
    /// Tells one closure's `$0` from another's.
    let scope: Int64
    var slots: [Int] = []

    func appending(_ slot: Int) -> Path { Path(scope: scope, slots: slots + [slot]) }
}

/// A part of a query, before it is tied to a schema.
indirect enum Term {
    enum Comparison: String {
        case equal = "="
        case less = "<"
        case lessOrEqual = "<="
    }

    enum TextTest { case prefix, suffix, contains }

    /// Nil stands for a value that cannot be stored, such as NaN, which is equal to nothing.
    case value(SQLValue?)
    case model(PersistentObject)
    case attribute(Path, slot: Int)
    /// The key of the object at the end of a path.
    case key(Path)
    /// A struct's field or a dictionary's value. Without a type, it stays JSON.
    case member(Term, name: String, as: ScalarType?)
    /// The number of elements of an array or a dictionary.
    case length(Term)
    case folded(Term)
    /// The offset of a value in a list.
    case rank(Term, among: [SQLValue])
    /// The members of a to-many for which a condition on the scope holds.
    case count(Path, slot: Int, scope: Int64, Term?)

    case exists(Path, slot: Int, scope: Int64, Term?)
    case compare(Term, Comparison, Term)
    case isIn(Term, [Term])
    case text(Term, TextTest, String)
    /// Whether a value in JSON, or some element of an array, equals one of these.
    case overlaps(Term, isArray: Bool, json: [String], as: any (Decodable & Equatable).Type)
    case all([Term])
    case any([Term])
    case not(Term)

    /// Chains are kept flat, because SQLite limits how deep an expression may nest.
    var conjuncts: [Term] { if case .all(let terms) = self { terms } else { [self] } }
    var disjuncts: [Term] { if case .any(let terms) = self { terms } else { [self] } }

    static func scalar<Value>(_ value: Value?) -> Term { .value(value.map { SQLValue(scalar: $0) } ?? .null) }
}

extension String {
    /// The form in which texts that differ only in case are equal. Upper case first, so that ß matches ss.
    var caseFolded: String { uppercased().lowercased() }
}
