import SchemaIR
import SchemaStore

extension QueryCompiler {
    /// An SQL expression that gives a value, and the schema's type for it where there is one.
    struct Operand {
        var sql: SQL
        var type: ValueType?

        var collation: SQL { ValueOrder(of: type).collation }

        init(sql: SQL, type: ValueType? = nil) { (self.sql, self.type) = (sql, type) }
        init(sql: SQL, of kind: Term.OperandKind) {
            self.init(sql: sql, type: kind == .decimal ? .scalar(.decimal) : nil)
        }
    }

    private typealias Cost = ExpressionNesting.Cost

    mutating func operand(_ term: Term) throws -> Operand {
        if let column = try lowerColumn(for: term) { return column }
        switch term.kind {
        case .value(let value): return Operand(sql: "\(value ?? .null)")
        case .row(let row): return Operand(sql: "\(.integer(try row.key(of: entity, in: store)))")
        case .key(let path): return Operand(sql: try key(at: path, hidingDeleted: true).sql)
        case .attribute(let path, let slot):
            let (sql, property): (SQL, Property) = try column(at: path, slot: slot)
            return Operand(sql: sql, type: property.owner.attribute(at: slot).declaration.type)
        case .member(let parent, let name, let scalar): return try member(name, of: parent, as: scalar)
        case .length(let whole): return try call("schemagen_length", on: whole)
        case .normalized(let json): return try call("schemagen_json", on: json)
        case .folded(let text, let folding): return Operand(sql: try key(of: text, foldedBy: folding))
        case .hidden(let column, let path): return Operand(sql: try hidden(column, at: path))
        case .either(let first, let second):
            var type: ValueType?
            let sql: SQL = try nested(costing: Cost.call) {
                let value: Operand = try $0.operand(first)
                type = value.type
                return "coalesce(\(value.sql), \(try $0.operand(second).sql))"
            }
            return Operand(sql: sql, type: type)
        case .aggregate: throw PersistenceError(strayAggregateOf: entity)
        case .rank(let value, let cases):
            return Operand(sql: ValueOrder(ranking: cases).sortKey(of: try operand(value).sql))
        case .count(let path, let slot, let scope, let test):
            return Operand(
                sql: try nested(costing: Cost.subquery) {
                    "(SELECT count(*) FROM (\(try $0.members(path, slot: slot, scope: scope, test))))"
                })
        case .computed(let left, let operation, let right, let kind):
            mayOverflow = true
            let sql: SQL = try nested(costing: Cost.call) {
                let constants = SQL(raw: "\(operation.rawValue), \(kind.rawValue)")
                return "schemagen_compute(\(try $0.number(left)), \(try $0.number(right)), \(constants))"
            }
            return Operand(sql: sql, of: kind)
        case .exists, .compare, .isIn, .among, .text, .overlaps, .all, .any, .not:
            return Operand(sql: try nested(costing: Cost.call) { "coalesce(\(try $0.condition(term)), 0)" })
        case .tooDeep: throw PersistenceError(tooDeepQueryOf: entity)
        }
    }

    /// SQL that is true when the term is. Where the term is false it may be null, which only negation must heed.
    mutating func condition(_ term: Term) throws -> SQL {
        if let column = try lowerColumn(for: term) { return column.sql }
        return switch term.kind {
        case .all(let terms): try chain(terms, "AND")
        case .any(let terms): try chain(terms, "OR")
        case .not(let inner): try negation(of: inner)
        case .exists(let path, let slot, let scope, let test):
            // SQLite 3.51.0 to 3.53.0 turn a bare EXISTS into a join, and then miscount rows for an OFFSET. The plus
            // changes no value, and keeps it a subquery.
            try nested(costing: Cost.subquery) { "+EXISTS (\(try $0.members(path, slot: slot, scope: scope, test)))" }
        case .compare(let left, let comparison, let right): try compare(left, comparison, right)
        case .isIn(let field, let list): try membership(of: field, in: list)
        case .among(let scope, let link, let keys):
            try test(Path(scope: scope, slots: link.map { [$0] } ?? []), endsAt: keys)
        case .text(let field, let test, let text): textTest(try operand(field).sql, test, text)
        case .overlaps(let field, let isArray, let values, let type):
            try overlap(of: field, isArray: isArray, with: values, as: type)
        case .value, .row, .attribute, .key, .member, .length, .folded, .normalized, .hidden, .either, .aggregate,
            .rank, .count, .computed, .tooDeep:
            try operand(term).sql
        }
    }

    mutating func chain(_ terms: [Term], _ word: String) throws -> SQL {
        try nested(costing: Cost.chain(of: terms.count)) { compiler in
            try terms.map { try compiler.condition($0) }[...].balanced(word)
        }
    }

    private mutating func negation(of term: Term) throws -> SQL {
        try nested(costing: Cost.call) {
            // Only in this form can an index skip the nulls.
            if case .compare(let field, .equal, let other) = term.kind, case .value(.null?) = other.kind {
                return "(\(try $0.operand(field).sql) IS NOT NULL)"
            }
            return "(NOT coalesce(\(try $0.condition(term)), 0))"
        }
    }

    /// NaN has no stored form, and must not pass for nil. The function refuses the blob that stands for it.
    mutating func number(_ term: Term) throws -> SQL {
        if case .value(nil) = term.kind { "x''" } else { try operand(term).sql }
    }

    /// The stored key of an attribute that has this folding, or else one that is worked out.
    private mutating func key(of text: Term, foldedBy folding: TextFolding) throws -> SQL {
        if case .attribute(let path, let slot) = text.kind, groups.level == .object, !hasPendingKeys,
            entity(at: path)?.properties[slot].ignoring == folding
        {
            return try column(at: path, slot: slot, isIndexed: true).sql
        }
        return try nested(costing: Cost.call) { folding.key(of: try $0.operand(text).sql) }
    }

    private mutating func call(_ function: SQL, on argument: Term) throws -> Operand {
        Operand(sql: try nested(costing: Cost.call) { "\(function)(\(try $0.operand(argument).sql))" })
    }

    private mutating func member(_ name: String, of parent: Term, as scalar: ScalarType?) throws -> Operand {
        var type: ValueType?
        let sql: SQL = try nested(costing: Cost.call) { compiler in
            let whole: Operand = try compiler.operand(parent)
            type =
                scalar.map(ValueType.scalar)
                ?? compiler.entity.mapping.layout.index.memberType(name, of: whole.type?.unwrapped)
            let encoding: String = scalar?.rawValue ?? (type?.isOptional == true ? "JSON?" : "JSON")
            return "schemagen_member(\(whole.sql), \(.text(name)), \(.text(encoding)))"
        }
        return Operand(sql: sql, type: type)
    }

    private mutating func compare(_ left: Term, _ comparison: Term.Comparison, _ right: Term) throws -> SQL {
        switch (left.kind, right.kind) {
        case (.value(nil), _), (_, .value(nil)): return "0"
        case (.key(let path), .row(let row)): return try test(path, endsAt: [row.key(of: entity, in: store)])
        case (.key(let path), .value(.null?)) where comparison == .equal: return try test(isEmpty: path)
        default: break
        }
        let (first, second): (Operand, Operand) = (try operand(left), try operand(right))
        switch (comparison, right.kind) {
        case (.equal, .value(.null)): return "\(first.sql) IS NULL"
        case (.equal, .value): return "\(first.sql) = \(second.sql)"
        case (.equal, _): return "\(first.sql) IS \(second.sql)"
        default: return "\(first.sql)\(first.collation) \(raw: comparison.rawValue) \(second.sql)\(second.collation)"
        }
    }

    private mutating func membership(of field: Term, in list: [Term.Kind]) throws -> SQL {
        let values: [SQLValue] = try list.constants(of: entity, in: store)
        if case .key(let path) = field.kind { return try test(path, endsAt: values.compactMap(\.integer)) }
        return "\(try operand(field).sql) IN \(list: values)"
    }

    private mutating func overlap(
        of term: Term, isArray: Bool, with values: [String], as type: any (Decodable & Equatable).Type
    ) throws -> SQL {
        let field: Operand = try operand(term)
        // Text is compared by its bytes, unless an external type's own `==` has to decide.
        let isOpaque: Bool = field.type.map(entity.mapping.layout.index.mayHoldExternalType) ?? true
        let arguments: [SQL] = [
            isArray ? field.sql : "'[' || \(field.sql) || ']'",
            "\(.text("[" + values.joined(separator: ",") + "]"))",
            "\(ComparedTypes.number(of: type))", isOpaque ? "0" : "1",
        ]
        return "schemagen_overlap(\(arguments.joined()))"
    }

    /// LIKE would ignore case and read `%`, and SQLite's text functions stop at a NUL, so these work on bytes.
    private func textTest(_ field: SQL, _ test: Term.TextTest, _ text: String) -> SQL {
        if text.isEmpty { return "\(field) IS NOT NULL" }
        let bytes: SQLValue = .blob(Array(text.utf8))
        switch test {
        // No UTF-8 holds the byte FF, so it sorts after whatever follows the prefix.
        case .prefix: return "(\(field) >= \(.text(text)) AND \(field) < \(.text(text)) || x'FF')"
        case .suffix: return "substr(CAST(\(field) AS BLOB), \(.integer(Int64(-text.utf8.count)))) = \(bytes)"
        case .contains: return "instr(CAST(\(field) AS BLOB), \(bytes)) > 0"
        }
    }
}
