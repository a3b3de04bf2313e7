import SchemaIR
import SchemaStore

/// A condition on one column, of a kind that an index could answer.
struct ColumnTest {
    enum Kind { case equality, oneOf, lowerBound, upperBound, range, hasValue }

    /// Nil for the row's key.
    let slot: Int?
    let kind: Kind
    /// Whether each value that it names finds at most one row.
    var isUnique: Bool = false
}

// What the `QueryPlanner` needs to know of a condition.
extension Term {
    /// The condition that a field is not nil.
    var hasValue: Term { Term(.compare(self, .equal, Term(.value(.null)))).negated }

    /// The property, if this is what its indexes would hold: one of the scope's own columns, or else its folded key.
    func column(of entity: EntityMap, in scope: Int64, foldedBy folding: TextFolding? = nil) -> Property? {
        switch kind {
        case .attribute(let path, let slot) where path.scope == scope && path.slots.isEmpty:
            entity.properties[slot].ignoring == folding ? entity.properties[slot] : nil
        case .folded(let text, let own) where folding == nil: text.column(of: entity, in: scope, foldedBy: own)
        case .key(let path) where path.scope == scope && path.slots.count == 1: entity.properties[path.slots[0]]
        default: nil
        }
    }

    @inline(never)
    func columnTest(of entity: EntityMap, in scope: Int64) -> ColumnTest? {
        let field: Term
        let test: ColumnTest.Kind
        switch kind {
        case .among(_, let link, _):
            return ColumnTest(slot: link, kind: link == nil ? .oneOf : .equality, isUnique: link == nil)
        case .compare(let left, let comparison, let right) where right.isConstant:
            (field, test) = (left, comparison == .equal ? .equality : .upperBound)
        case .compare(let left, _, let right) where left.isConstant: (field, test) = (right, .lowerBound)
        case .compare(let left, _, let right):
            guard case .value = right.kind else { return nil }
            return left.column(of: entity, in: scope).map { ColumnTest(slot: $0.slot, kind: .equality) }
        case .not(let inner):
            guard case .compare(let left, .equal, let right) = inner.kind, case .value(.null?) = right.kind else {
                return nil
            }
            (field, test) = (left, .hasValue)
        case .isIn(let left, _): (field, test) = (left, .oneOf)
        case .text(let left, .prefix, _): (field, test) = (left, .range)
        default: return nil
        }
        if case .key(let path) = field.kind, path.scope == scope, path.slots.isEmpty, test != .hasValue {
            return ColumnTest(slot: nil, kind: test, isUnique: true)
        }
        guard let property = field.column(of: entity, in: scope) else { return nil }
        let namesValues: Bool = test == .equality || test == .oneOf
        return namesValues || property.sortsAsStored
            ? ColumnTest(slot: property.slot, kind: test, isUnique: namesValues && property.isUnique) : nil
    }

    /// Whether some index can find the rows that pass, with no other condition's help.
    func isIndexed(of entity: EntityMap, in scope: Int64) -> Bool {
        guard let test = columnTest(of: entity, in: scope), test.kind != .hasValue else { return false }
        return test.slot.map { slot in entity.indexes.contains { $0[0] == slot } } ?? true
    }

    /// Paging with a tie-break says `a > x || (a == x && b > y)`. That implies `a >= x`, which an index can answer.
    func impliedBound(on slot: Int, of entity: EntityMap, in scope: Int64) -> Term? {
        guard case .any(let choices) = kind, choices.count == 2 else { return nil }
        for (past, tie) in [(choices[0], choices[1]), (choices[1], choices[0])] {
            guard past.columnTest(of: entity, in: scope)?.slot == slot,
                case .compare(let left, .less, let right) = past.kind,
                case .value(let bound) = (left.isConstant ? left : right).kind
            else { continue }
            for term in tie.conjuncts where term.columnTest(of: entity, in: scope)?.slot == slot {
                guard case .compare(_, .equal, let other) = term.kind, case .value(bound) = other.kind else { continue }
                return Term(.compare(left, .lessOrEqual, right))
            }
        }
        return nil
    }

    /// For a condition that holds only where one of the scope's to-ones has a destination: that to-one's slot, and the
    /// same condition with the destination as its scope. Of `$0.channel.name == x`, they are `channel` and `$0.name == x`.
    @inline(never)
    func throughToOne(of entity: EntityMap, in scope: Int64, isOperand: Bool = false) -> (slot: Int, rest: Term)? {
        func step(_ path: Path, leaving least: Int = 0, _ make: (Path) -> Kind) -> (slot: Int, rest: Term)? {
            guard path.scope == scope, path.slots.count > least else { return nil }
            let rest: [Int] = path.slots.count == 1 ? [] : Array(path.slots.dropFirst())
            return (path.slots[0], Term(make(Path(scope: scope, slots: rest))))
        }
        func step(in inner: Term, _ make: (Term) -> Kind) -> (slot: Int, rest: Term)? {
            inner.throughToOne(of: entity, in: scope, isOperand: true).map { ($0.slot, Term(make($0.rest))) }
        }
        switch kind {
        case .attribute(let path, let slot): return step(path) { .attribute($0, slot: slot) }
        case .key(let path): return step(path, leaving: 1, Kind.key)
        case .member(let inner, let name, let type): return step(in: inner) { .member($0, name: name, as: type) }
        case .folded(let inner, let folding): return step(in: inner) { .folded($0, folding) }
        case .rank(let inner, let cases): return step(in: inner) { .rank($0, among: cases) }
        // Without a destination, a field is nil and fails every test. A condition inside another is false, which may pass.
        case _ where isOperand: return nil
        case .isIn(let inner, let list): return step(in: inner) { .isIn($0, list) }
        case .text(let inner, let test, let text): return step(in: inner) { .text($0, test, text) }
        case .compare(let left, let comparison, let right):
            if right.isConstant { return step(in: left) { .compare($0, comparison, right) } }
            return left.isConstant ? step(in: right) { .compare(left, comparison, $0) } : nil
        case .exists(let path, let slot, let inner, let test) where test?.staysWithin([inner]) != false:
            // Under `noAction`, a deleted destination still shows its members.
            return step(path) { .exists($0, slot: slot, scope: inner, test) }.flatMap {
                entity.relationship(at: $0.slot).outlastsDestination ? nil : $0
            }
        default: return nil
        }
    }

    /// For a test that some member of one of the scope's to-manys passes, which asks nothing of the owner.
    func throughToMany(in scope: Int64) -> (slot: Int, scope: Int64, test: Term)? {
        guard case .exists(let path, let slot, let inner, let test?) = kind, path.scope == scope, path.slots.isEmpty,
            test.staysWithin([inner])
        else { return nil }
        return (slot, inner, test)
    }

    /// The object, if this tests that the scope is that one.
    func onlyRow(in scope: Int64) -> (any RowReference)? {
        guard case .compare(let left, .equal, let right) = kind, case .key(let path) = left.kind, path.scope == scope,
            path.slots.isEmpty, case .row(let row) = right.kind
        else { return nil }
        return row
    }

    /// Whether the rows that pass could be found from the far end of a relationship, or for each of a few choices by itself.
    @inline(never)
    func leadsBack(to entity: EntityMap, in scope: Int64) -> Bool {
        guard case .any(let choices) = kind else {
            return throughToMany(in: scope) != nil || throughToOne(of: entity, in: scope) != nil
        }
        return choices.contains { $0.conjuncts.contains { $0.leadsBack(to: entity, in: scope) } }
            || choices.count <= 32
                && choices.allSatisfy { $0.conjuncts.contains { $0.isIndexed(of: entity, in: scope) } }
    }

    /// A value that is not nil.
    private var isConstant: Bool {
        switch kind {
        case .value(let value?): value != .null
        case .row: true
        case .rank(let inner, _): inner.isConstant
        default: false
        }
    }

    private func staysWithin(_ scopes: [Int64]) -> Bool {
        switch kind {
        case .tooDeep: false
        case .attribute(let path, _), .key(let path), .hidden(_, let path): scopes.contains(path.scope)
        case .among(let scope, _, _): scopes.contains(scope)
        case .count(let path, _, let scope, let test), .exists(let path, _, let scope, let test):
            scopes.contains(path.scope) && test?.staysWithin(scopes + [scope]) != false
        default: operands.allSatisfy { $0.staysWithin(scopes) }
        }
    }
}
