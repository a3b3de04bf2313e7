import SchemaPostgres

/// Turns the terms of one query into SQL.
final class TermCompiler {
    let scopes: QueryScopes
    /// Set while the terms are about groups.
    var groups: GroupColumns?
    private let entity: EntityMap
    private let json: JSONTerms
    /// The identity of the store.
    private let store: String

    init(_ entity: EntityMap, scopes: QueryScopes, json: JSONTerms, store: String) {
        (self.entity, self.scopes, self.json, self.store) = (entity, scopes, json, store)
    }

    var namespace: Namespace { scopes.map.namespace }

    // These two recur as deeply as a query nests. They only dispatch, which keeps their frames small on a small stack.

    /// A constant takes the type that it is `like`.
    func value(of term: Term, like other: ColumnType? = nil) throws -> Expression {
        if let column = try groups?.value(of: term, compiledBy: self) { return column }
        switch term.kind {
        case .count(let path, let slot, let scope, let test):
            return .count(try members(path, slot: slot, as: scope, test))
        case .computed(let left, let operation, let right, let kind):
            return try .computed(number(left, as: kind), operation, number(right, as: kind), as: kind, in: namespace)
        case .exists, .compare, .isIn, .among, .text, .overlaps, .all, .any, .not: return .truth(try condition(term))
        default: return try plainValue(of: term, like: other)
        }
    }

    /// SQL that is true when the term is. Where the term is false it may be null, which only negation must heed.
    func condition(_ term: Term) throws -> ServerSQL {
        if let column = try groups?.value(of: term, compiledBy: self) { return column.sql }
        switch term.kind {
        case .all(let terms): return try chain(terms, " AND ", ifEmpty: "true")
        case .any(let terms): return try chain(terms, " OR ", ifEmpty: "false")
        case .not(let inner): return try negation(of: inner)
        case .exists(let path, let slot, let scope, let test):
            return "EXISTS (SELECT \(try members(path, slot: slot, as: scope, test)))"
        case .compare(let left, let comparison, let right): return try compare(left, comparison, right)
        default: return try plainCondition(term)
        }
    }

    private func plainValue(of term: Term, like other: ColumnType?) throws -> Expression {
        switch term.kind {
        case .value(let value): return try Expression(value ?? .null, like: other)
        case .row(let row): return try Expression(.integer(row.key(of: entity, in: store)), like: nil)
        case .key(let path): return try scopes.key(at: path)
        case .attribute(let path, let slot): return try scopes.column(at: path, slot: slot)
        case .member(let parent, let name, let scalar): return try json.member(name, of: value(of: parent), as: scalar)
        case .length(let whole): return json.length(of: try value(of: whole))
        case .normalized(let whole): return try json.normalized(value(of: whole), term: whole, in: scopes)
        case .folded(let text, let folding): return try key(of: text, foldedBy: folding)
        case .hidden(let column, let path): return try hidden(column, at: path)
        case .either(let first, let second): return .either(try values(of: first, second))
        case .rank(let name, let cases): return try value(of: name).rank(among: cases)
        case .aggregate: throw PersistenceError(strayAggregateOf: entity)
        default: throw PersistenceError(tooDeepQueryOf: entity)
        }
    }

    private func plainCondition(_ term: Term) throws -> ServerSQL {
        switch term.kind {
        case .isIn(let field, let list): try membership(of: field, in: list)
        case .among(let scope, let link, let keys):
            try test(Path(scope, through: link.map { [$0] } ?? []), endsAt: keys)
        case .text(let field, let test, let text): try textTest(value(of: field), test, text)
        case .overlaps(let field, let isArray, let values, let type):
            try json.overlap(of: value(of: field), term: field, isArray: isArray, with: values, as: type, in: scopes)
        default: try value(of: term, like: .boolean).sql
        }
    }

    private func chain(_ terms: [Term], _ word: String, ifEmpty: ServerSQL) throws -> ServerSQL {
        terms.isEmpty ? ifEmpty : "(\(try terms.map(condition).joined(word)))"
    }

    private func negation(of term: Term) throws -> ServerSQL {
        if case .compare(let field, .equal, let other) = term.kind, case .value(.null?) = other.kind {
            return "(\(try value(of: field).nullable) IS NOT NULL)"
        }
        let inner: ServerSQL = try condition(term)
        // Only a bare NOT EXISTS becomes an anti-join.
        if case .exists = term.kind { return "(NOT \(inner))" }
        return "(\(inner) IS NOT TRUE)"
    }

    private func members(_ path: Path, slot: Int, as scope: Int64, _ test: Term?) throws -> ServerSQL {
        try scopes.enter(path, slot: slot, as: scope)
        return scopes.leave(passing: try test.map(condition))
    }

    /// NaN has no stored form, and must not pass for nil.
    private func number(_ term: Term, as kind: Term.OperandKind) throws -> Expression {
        if case .value(nil) = term.kind { return Expression("'NaN'::float8", .double) }
        return try value(of: term, like: kind == .decimal ? .decimal : nil)
    }

    /// Two values of one type. A constant takes the other's.
    private func values(of left: Term, _ right: Term) throws -> (Expression, Expression) {
        guard case .value = left.kind else {
            let first: Expression = try value(of: left)
            return (first, try value(of: right, like: first.type))
        }
        let second: Expression = try value(of: right)
        return (try value(of: left, like: second.type), second)
    }

    private func key(of text: Term, foldedBy folding: TextFolding) throws -> Expression {
        if case .attribute(let path, let slot) = text.kind, groups == nil,
            try scopes.entity(at: path).properties[slot].ignoring == folding
        {
            return try scopes.column(at: path, slot: slot, isFolded: true)
        }
        let plain: Expression = try value(of: text)
        return Expression(namespace.key(of: plain.sql, foldedBy: folding), .text, mayBeNil: plain.mayBeNil)
    }

    private func hidden(_ column: Term.Hidden, at path: Path) throws -> Expression {
        let end: EntityMap = try scopes.entity(at: path)
        if column == .entity {
            return Expression(
                end.table.isShared ? "\(try scopes.alias(at: path))._entity" : "(\(text: end.name) COLLATE \"C\")",
                .text)
        }
        let key: Expression = try scopes.key(at: path)
        guard scopes.views.changes(to: end.table)?.newRows.isEmpty == false else { return key }
        return key.replacing("coalesce(\(try scopes.alias(at: path))._rank, \(key.sql))")
    }

    private func compare(_ left: Term, _ comparison: Term.Comparison, _ right: Term) throws -> ServerSQL {
        switch (left.kind, right.kind) {
        case (.value(nil), _), (_, .value(nil)): return "false"
        case (.key(let path), .row(let row)) where groups == nil:
            return try test(path, endsAt: [row.key(of: entity, in: store)])
        case (_, .value(.null?)) where comparison == .equal: return "(\(try value(of: left).nullable) IS NULL)"
        case (_, .value(let value?)) where comparison == .equal && value.holdsNUL: return "false"
        default:
            let (first, second): (Expression, Expression) = try values(of: left, right)
            return first.compared(comparison, to: second)
        }
    }

    private func test(_ path: Path, endsAt rows: [Int64]) throws -> ServerSQL {
        let hidden: Set<Int64> = try scopes.hiddenKeys(at: path)
        let (key, present): (ServerSQL, [Int64]) = (
            try scopes.storedKey(at: path).sql, rows.filter { !hidden.contains($0) }
        )
        return present.count == 1
            ? "(\(key) = \(Parameter(present[0])))" : "(\(key) = ANY(\(Parameter(keys: present))))"
    }

    private func membership(of field: Term, in list: [Term.Kind]) throws -> ServerSQL {
        let values: [SQLValue] = try list.constants(of: entity, in: store).filter { !$0.holdsNUL && $0 != .null }
        if case .key(let path) = field.kind, groups == nil {
            return try test(path, endsAt: values.compactMap(\.integer))
        }
        let tested: Expression = try value(of: field)
        let type: ColumnType = [.date, .float].contains(tested.type) ? .double : tested.type
        var tests: [ServerSQL] = ["\(tested.sql) = ANY(\(try ValueArray(type, values).parameters[0]))"]
        // An index can find the candidates: dates by their microseconds, and texts by the ways to spell their first letters.
        if tested.type == .date, let stamp = tested.parts?[0], let stamps = try? ValueArray(.date, values) {
            tests.append("\(stamp) = ANY(\(stamps.parameters[0]))")
        } else if case .folded(let text, .canonical) = field.kind, text.ownSlot != nil, (1...8).contains(values.count) {
            let plain: Expression = try value(of: text)
            let starts: [String] = values.flatMap { $0.text.flatMap(Spellings.init)?.starts(upTo: 8).texts ?? [""] }
            tests.append("(\(try starts.map(plain.hasPrefix).joined(" OR ")))")
        }
        return "(\(tests.joined(" AND ")))"
    }

    private func textTest(_ field: Expression, _ test: Term.TextTest, _ text: String) throws -> ServerSQL {
        if text.isEmpty { return "(\(field.sql) IS NOT NULL)" }
        if text.utf8.contains(0) { return "false" }
        let value = try Parameter(text: text)
        switch test {
        case .prefix: return try field.hasPrefix(text)
        case .suffix: return "starts_with(reverse(\(field.sql)), reverse(\(value)))"
        case .contains: return "(strpos(\(field.sql), \(value)) > 0)"
        }
    }
}

extension SQLValue {
    /// No text on a server equals such a one.
    fileprivate var holdsNUL: Bool { text?.utf8.contains(0) == true }
}
