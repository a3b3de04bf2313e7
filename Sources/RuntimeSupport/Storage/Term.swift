import SchemaIR
import SchemaStore

/// The object that a closure of a query is about, and a way from it through to-ones.
package struct Path {
    /// Tells one closure's `$0` from another's.
    package let scope: Int64
    package var slots: [Int] = []

    func appending(_ slot: Int) -> Path { Path(scope: scope, slots: slots.isEmpty ? [slot] : slots + [slot]) }
}

extension Path {
    package init(_ scope: Int64, through slots: [Int]) { self.init(scope: scope, slots: slots) }
}

/// A row that a query compares with. It is asked when the query runs, since a first save changes its key.
package protocol RowReference {
    var entityName: String { get }
    /// The identity of the store that holds it.
    var store: String? { get }
    /// The same for two references to one object, before its first save and after.
    var identity: String { get }

    /// It is negative where the reference can match no row.
    func key(in mapping: SchemaMapping) -> Int64
}

/// A part of a query, before it is tied to a schema.
package struct Term {
    package enum Comparison: String {
        case equal = "="
        case less = "<"
        case lessOrEqual = "<="
    }

    package enum TextTest { case prefix, suffix, contains }
    package enum Operation: Int32 { case add, subtract, multiply }
    package enum OperandKind: Int32 { case integer, double, float, decimal, text }
    /// What a row has besides its properties: the name of its entity, and its place in the order of arrival.
    package enum Hidden { case entity, arrival }

    package enum Aggregate: Equatable {
        case count, least, greatest
        case sum(OperandKind)
        case mean(OperandKind)
    }

    package indirect enum Kind {
        /// Nil stands for a value that cannot be stored, such as NaN, which is equal to nothing.
        case value(SQLValue?)
        case row(any RowReference)
        case attribute(Path, slot: Int)
        /// The key of the object at the end of a path.
        case key(Path)
        /// A struct's field or a dictionary's value. Without a type, it stays JSON.
        case member(Term, name: String, as: ScalarType?)
        /// The number of elements of an array or a dictionary.
        case length(Term)
        /// The key of some text.
        case folded(Term, TextFolding)
        /// JSON in a form that is the same whichever program wrote it.
        case normalized(Term)
        case hidden(Hidden, of: Path)
        /// The first value, or the second where that is nil.
        case either(Term, Term)
        /// Over the objects of a group. The least and the greatest may have a second term, to sort by.
        case aggregate(Aggregate, [Term])
        /// The offset of an enum's case in a list.
        case rank(Term, among: [String])
        /// The members of a to-many for which a condition on the scope holds.
        case count(Path, slot: Int, scope: Int64, Term?)
        case computed(Term, Operation, Term, as: OperandKind)

        case exists(Path, slot: Int, scope: Int64, Term?)
        case compare(Term, Comparison, Term)
        /// The list holds values or rows.
        case isIn(Term, [Kind])
        /// Whether the scope's key is one of these, or its to-one holds the only one. A store finds it in place of another test.
        case among(scope: Int64, link: Int?, [Int64])
        case text(Term, TextTest, String)
        /// Whether a value in JSON, or some element of an array, equals one of these.
        case overlaps(Term, isArray: Bool, json: [String], as: any (Decodable & Equatable).Type)
        case all([Term])
        case any([Term])
        case not(Term)
        /// Stands for anything past the limit, so that no term is too deep to compile, or even to release.
        case tooDeep
    }

    static let depthLimit: Int = 64

    package let kind: Kind
    /// How many operators and relationships lie inside one another.
    private let depth: Int

    package init(_ kind: Kind) {
        depth =
            switch kind {
            case .value, .row, .among, .tooDeep: 0
            case .attribute(let path, _), .key(let path), .hidden(_, let path): path.slots.count
            case .count(let path, _, _, let test), .exists(let path, _, _, let test):
                1 + max(path.slots.count, test?.depth ?? 0)
            case .folded(let inner, _): inner.depth + (inner.isAttribute ? 0 : 1)
            case .member(let inner, _, _), .length(let inner), .normalized(let inner), .rank(let inner, _),
                .not(let inner),
                .isIn(let inner, _), .text(let inner, _, _), .overlaps(let inner, _, _, _):
                1 + inner.depth
            case .compare(let left, _, let right), .computed(let left, _, let right, _), .either(let left, let right):
                1 + max(left.depth, right.depth)
            case .all(let terms), .any(let terms), .aggregate(_, let terms): 1 + terms.reduce(0) { max($0, $1.depth) }
            }
        self.kind = depth > Term.depthLimit ? .tooDeep : kind
    }

    /// The terms that lie directly inside it.
    @inline(never) var operands: [Term] {
        switch kind {
        case .value, .row, .among, .tooDeep, .attribute, .key, .hidden: []
        case .count(_, _, _, let test), .exists(_, _, _, let test): test.map { [$0] } ?? []
        case .member(let inner, _, _), .length(let inner), .folded(let inner, _), .normalized(let inner),
            .rank(let inner, _),
            .not(let inner), .isIn(let inner, _), .text(let inner, _, _), .overlaps(let inner, _, _, _):
            [inner]
        case .compare(let left, _, let right), .computed(let left, _, let right, _), .either(let left, let right):
            [left, right]
        case .all(let terms), .any(let terms), .aggregate(_, let terms): terms
        }
    }

    package var hasAggregate: Bool { if case .aggregate = kind { true } else { operands.contains { $0.hasAggregate } } }
    var isComputed: Bool { if case .computed = kind { true } else { operands.contains { $0.isComputed } } }
    private var isAttribute: Bool { if case .attribute = kind { true } else { false } }

    /// The slot, if this is an attribute of the queried object itself.
    package var ownSlot: Int? {
        if case .attribute(let path, let slot) = kind, path.slots.isEmpty { slot } else { nil }
    }

    /// Chains are kept flat, so that their length adds nothing to the depth.
    var conjuncts: [Term] { if case .all(let terms) = kind { terms } else { [self] } }
    var disjuncts: [Term] { if case .any(let terms) = kind { terms } else { [self] } }

    /// Two negations turn nil into false, and so are not nothing. Three are the same as one.
    package var negated: Term {
        if case .not(let inner) = kind, case .not = inner.kind { inner } else { Term(.not(self)) }
    }
}
