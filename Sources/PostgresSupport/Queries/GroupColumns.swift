import SchemaPostgres

/// The subquery from which a query's groups are made. For the revenue of each country, largest first:
///
/// ```sql
/// SELECT min(o._c0), sum(o._c2) FROM (SELECT t0.country AS _c0, fold(t0.country) AS _c1, t0.total AS _c2 FROM Invoice AS t0) AS o
/// GROUP BY o._c1 ORDER BY sum(o._c2) DESC, o._c1
/// ```
///
/// It gains a column whenever a group asks for a value of its objects.
final class GroupColumns {
    private let scope: Int64
    private var known: [(shape: [SQLValue], column: Expression)] = []
    private(set) var columns: [ServerSQL] = []
    /// What the objects are grouped by.
    private(set) var keys: [Expression] = []

    init(scope: Int64, keys: [Term], compiledBy compiler: TermCompiler) throws {
        self.scope = scope
        self.keys = try keys.map { try column(for: $0, compiler) }
    }

    /// What a term is for a whole group. It is nil for a constant, and for a term that has to be taken apart.
    func value(of term: Term, compiledBy compiler: TermCompiler) throws -> Expression? {
        switch term.kind {
        case .value, .row, .tooDeep: return nil
        case .aggregate(let function, let terms):
            return aggregate(function, of: try terms.map { try column(for: $0, compiler) }, in: compiler.namespace)
        default:
            if term.hasAggregate { return nil }
            // What depends on the key alone is the same in all the objects, but for how a text is spelt.
            let value: Expression = try column(for: term, compiler)
            return keys.contains { $0.sql == value.sql } ? value : value.extreme(isGreatest: false)
        }
    }

    private func column(for term: Term, _ compiler: TermCompiler) throws -> Expression {
        let shape: [SQLValue] = term.shape(in: scope)
        if let entry = known.first(where: { $0.shape == shape }) { return entry.column }
        let groups: GroupColumns? = compiler.groups.take()
        defer { compiler.groups = groups }
        let value: Expression = try compiler.value(of: term)
        let column: Expression = value.replacing("o._c\(columns.count)")
        columns.append("\(value.sql) AS _c\(columns.count)")
        known.append((shape, column))
        return column
    }

    private func aggregate(_ function: Term.Aggregate, of values: [Expression], in namespace: Namespace) -> Expression {
        func sum(_ kind: Term.OperandKind) -> ServerSQL {
            switch kind {
            case .decimal: namespace.roundedForDecimal("sum(\(values[0].sql))")
            case .double, .float: namespace.refusingNaN("sum(\(values[0].sql)::float8)")
            case .integer, .text: "sum(\(values[0].sql)\(values[0].type == .boolean ? "::int" : ""))"
            }
        }
        switch function {
        case .count: return Expression("count(*)", .integer, mayBeNil: false)
        case .sum(let kind):
            let type: ColumnType = kind == .decimal ? .decimal : kind == .integer ? .integer : .double
            return Expression("coalesce(\(sum(kind)), 0)::\(raw: type.rawValue)", type, mayBeNil: false)
        case .mean(.decimal):
            return Expression(namespace.quotient(of: sum(.decimal), by: "count(\(values[0].sql))"), .decimal)
        case .mean(let kind): return Expression("(\(sum(kind))::float8 / count(\(values[0].sql)))", .double)
        case .least, .greatest:
            guard values.count > 1 else { return values[0].extreme(isGreatest: function == .greatest) }
            let (value, direction): (ServerSQL, ServerSQL) = (values[0].sql, function == .greatest ? " DESC" : "")
            return values[0].replacing(
                "(array_agg(\(value) ORDER BY \(values[1].sql)\(direction), \(value)\(direction)) FILTER (WHERE \(value) IS NOT NULL))[1]"
            )
        }
    }
}
