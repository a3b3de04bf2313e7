import SchemaIR
import SchemaStore

/// What a query says, in a form that is equal for two queries that were written alike.
struct QueryShape {
    private(set) var tokens: [SQLValue] = []
    /// The slots that lead from the queried entity to each property that is tested or sorted by.
    private var paths: [[Int]] = []
    /// The closures that enclose the term at hand, each with the way to its object.
    private var scopes: [(number: Int64, slots: [Int])]

    private let mapping: SchemaMapping?

    /// With a mapping, the shape is also the same in other contexts and processes. It then leaves out what is prefetched.
    init(lastingIn mapping: SchemaMapping? = nil, _ plan: QueryPlan) {
        (scopes, self.mapping) = ([(plan.scope, [])], mapping)
        add(0, plan.conditions)
        add(plan.order.count, plan.order.map(\.term))
        add(plan.order.map { $0.isDescending ? 1 : 0 } + [plan.limit ?? -1, plan.offset])
        for slots in plan.prefetches where mapping == nil { add(slots) }
    }

    /// The `topic` of each property whose values can change the answer. A relationship comes with its inverse.
    func topics(from entity: EntityMap) -> [Int] {
        var found: [Int] = []
        for slots in paths {
            var reached: EntityMap = entity
            for slot in slots where slot < reached.properties.count {
                let property: Property = reached.properties[slot]
                let relationship = property as? RelationshipMap
                reached = relationship?.destination ?? reached
                guard !found.contains(property.topic) else { continue }
                found.append(property.topic)
                if let inverse = relationship?.inverse { found.append(inverse.topic) }
            }
        }
        return found
    }

    private func name(of row: any RowReference) -> String { mapping.map { String(row.key(in: $0)) } ?? row.identity }

    @inline(never)
    private mutating func add(_ numbers: [Int]) {
        tokens.append(.integer(Int64(numbers.count)))
        for number in numbers { tokens.append(.integer(Int64(number))) }
    }

    @inline(never)
    private mutating func add(_ tag: Int, _ terms: [Term], _ texts: [String] = []) {
        add([tag, terms.count, texts.count])
        tokens += texts.map(SQLValue.text)
        for term in terms { add(term.kind) }
    }

    @inline(never)
    private mutating func add(_ tag: Int, _ path: Path, _ last: Int?, scope: Int64 = 0, _ test: Term? = nil) {
        let own: [Int] = path.slots + (last.map { [$0] } ?? [])
        let depth: Int? = scopes.lastIndex { $0.number == path.scope }
        add([tag, depth ?? -1] + own)
        let whole: [Int] = depth.map { scopes[$0].slots + own } ?? []
        paths.append(whole)
        scopes.append((scope, whole))
        add(tag, test.map { [$0] } ?? [])
        scopes.removeLast()
    }

    private mutating func add(_ kind: Term.Kind) {
        switch kind {
        case .value(let value):
            add([value == nil ? 1 : 2])
            tokens.append(value ?? .null)
        case .row(let row): add(3, [], [name(of: row)])
        case .attribute(let path, let slot): add(4, path, slot)
        case .key(let path): add(5, path, nil)
        case .member(let inner, let name, _): add(6, [inner], [name])
        case .length(let inner): add(7, [inner])
        case .folded(let inner, let folding): add(8, [inner], folding.words)
        case .rank(let inner, let cases): add(9, [inner], cases)
        case .count(let path, let slot, let scope, let test): add(10, path, slot, scope: scope, test)
        case .exists(let path, let slot, let scope, let test): add(11, path, slot, scope: scope, test)
        case .compare(let left, let comparison, let right): add(12, [left, right], [comparison.rawValue])
        case .isIn(let inner, let list):
            // A Set has another order each time.
            let words: [String] = list.map {
                if case .value(let value) = $0 {
                    value?.word ?? ""
                } else if case .row(let row) = $0 {
                    name(of: row)
                } else {
                    ""
                }
            }
            let order: [Int] = sortedOffsets(below: words.count) {
                words[$0].utf8.lexicographicallyPrecedes(words[$1].utf8)
            }
            add(13, [inner], order.map { words[$0] })
        case .text(let inner, let test, let text):
            add(test == .prefix ? 14 : test == .suffix ? 15 : 16, [inner], [text])
        case .overlaps(let inner, let isArray, let json, _): add(isArray ? 17 : 18, [inner], json.alphabetical())
        case .all(let terms): add(19, terms)
        case .any(let terms): add(20, terms)
        case .not(let inner): add(21, [inner])
        case .computed(let left, let operation, let right, _): add(22 + Int(operation.rawValue), [left, right])
        case .either(let left, let right): add(25, [left, right])
        case .normalized(let inner): add(26, [inner])
        case .hidden(let column, let path): add(column == .entity ? 27 : 28, path, nil)
        // Only a store makes the first, the second is no value of an object, and the last never runs.
        case .among, .aggregate, .tooDeep: add([0])
        }
    }
}
