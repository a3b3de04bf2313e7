import SchemaPostgres

/// An SQL expression that gives a value.
struct Expression {
    /// A date is its seconds, and JSON is its text.
    var sql: ServerSQL
    var type: ColumnType
    var mayBeNil: Bool = true
    /// The columns themselves, where `sql` is worked out from them: a date's two, which an index can use, or a `json` one.
    var parts: [ServerSQL]?
    /// The schema's type for it, where there is one.
    var valueType: ValueType?

    init(_ sql: ServerSQL, _ type: ColumnType, mayBeNil: Bool = true) {
        (self.sql, self.type, self.mayBeNil) = (sql, type, mayBeNil)
    }

    init(_ column: ServerColumn, of alias: ServerSQL, isJoined: Bool) {
        self.init("\(alias).\(column.name)", column.type, mayBeNil: isJoined || !column.source.isRequired)
        valueType = column.attribute?.property.type
        if type == .date {
            let pair: [ServerSQL] = column.parts.map { "\(alias).\($0)" }
            (sql, parts) = (Instant.seconds(of: pair[0], pair[1]), pair)
        } else if type == .json {
            self = Expression(json: sql, of: valueType)
        }
    }

    init(json document: ServerSQL, of valueType: ValueType?) {
        self.init("(\(document)::text COLLATE \"C\")", .json)
        (parts, self.valueType) = ([document], valueType)
    }

    /// A constant, of another expression's type if it can be.
    init(_ value: SQLValue, like other: ColumnType?) throws {
        let type = ColumnType(value, like: other)
        let sent: ColumnType = type == .date ? .double : type == .json ? .text : type
        self.init("(\(try Parameter(value, as: sent))\(sent.collation))", type, mayBeNil: value == .null)
        if type == .date, case .real(let seconds) = value, let instant = Instant(seconds: seconds) {
            parts = ["\(try Parameter(value, as: .date))", "\(try Parameter(.real(instant.remainder), as: .double))"]
        }
    }

    /// The value as `json`.
    var document: ServerSQL { parts?[0] ?? "\(sql)::json" }

    /// The simplest expression that is null when this is.
    var nullable: ServerSQL { parts?[0] ?? sql }

    func ordering(isDescending: Bool) -> [ServerSQL] {
        ServerTable.ordering(type == .date ? parts ?? [sql] : [sql], isDescending: isDescending, mayBeNil: mayBeNil)
    }

    /// True where the comparison holds in Swift. Two nils are equal.
    func compared(_ comparison: Term.Comparison, to other: Expression) -> ServerSQL {
        let sign = ServerSQL(raw: comparison.rawValue)
        if comparison == .equal, mayBeNil, other.mayBeNil { return "(\(sql) IS NOT DISTINCT FROM \(other.sql))" }
        guard type == .date, let own = parts, let others = other.parts else { return "(\(sql) \(sign) \(other.sql))" }
        return "((\(own.joined())) \(sign) (\(others.joined())))"
    }

    /// True where the text starts with another. It is a range, so that an index can serve it whatever the prefix.
    func hasPrefix(_ prefix: String) throws -> ServerSQL {
        let start: ServerSQL = "\(sql) >= \(try Parameter(text: prefix))"
        var scalars: [Unicode.Scalar] = Array(prefix.unicodeScalars)
        while let last = scalars.popLast() {
            guard let next = Unicode.Scalar(last.value == 0xD7FF ? 0xE000 : last.value + 1) else { continue }
            return "(\(start) AND \(sql) < \(try Parameter(text: String(String.UnicodeScalarView(scalars + [next])))))"
        }
        return "(\(start))"
    }

    /// The least or the greatest of a group. The server has no such aggregate for some types.
    func extreme(isGreatest: Bool) -> Expression {
        let name: ServerSQL = isGreatest ? "max" : "min"
        let result: ServerSQL =
            switch type {
            case .boolean: "\(isGreatest ? "bool_or" : "bool_and")(\(sql))"
            case .uuid: "\(name)(\(sql)::text COLLATE \"C\")::uuid"
            case .data: "decode(\(name)(encode(\(sql), 'hex') COLLATE \"C\"), 'hex')"
            case .integer, .double, .float, .decimal, .text, .date, .json: "\(name)(\(sql))"
            }
        return replacing(result)
    }

    /// Another expression of the same type.
    func replacing(_ other: ServerSQL) -> Expression {
        var result = Expression(other, type)
        result.valueType = valueType
        return result
    }
}

// The values that are worked out from others.
extension Expression {
    /// Takes the FROM and the WHERE of a subquery.
    static func count(_ members: ServerSQL) -> Expression {
        Expression("(SELECT count(*) \(members))", .integer, mayBeNil: false)
    }

    static func truth(_ condition: ServerSQL) -> Expression {
        Expression("coalesce(\(condition), false)", .boolean, mayBeNil: false)
    }

    static func either(_ values: (Expression, Expression)) -> Expression {
        var result: Expression = values.0.replacing("coalesce(\(values.0.sql), \(values.1.sql))")
        result.mayBeNil = values.1.mayBeNil
        return result
    }

    /// The offset of an enum's case in a list.
    func rank(among cases: [String]) -> Expression {
        Expression(
            "(CASE \(sql) \(cases.enumerated().map { "WHEN \(text: $1) THEN \($0)" }.joined(" ")) END)::bigint",
            .integer)
    }

    /// What Swift would give. A result that its type cannot hold fails the statement.
    static func computed(
        _ first: Expression, _ operation: Term.Operation, _ second: Expression, as kind: Term.OperandKind,
        in namespace: Namespace
    ) -> Expression {
        let sign: ServerSQL = operation == .add ? "+" : operation == .subtract ? "-" : "*"
        let real: ServerSQL = namespace.refusingNaN("\(first.sql)::float8 \(sign) \(second.sql)::float8")
        let (sql, type): (ServerSQL, ColumnType) =
            switch kind {
            case .integer: ("(\(first.sql) \(sign) \(second.sql))", .integer)
            case .double: (real, .double)
            case .float: ("\(real)::real", .float)
            case .decimal:
                (namespace.roundedForDecimal("\(first.sql)::numeric \(sign) \(second.sql)::numeric"), .decimal)
            case .text: ("((\(first.sql) || \(second.sql)) COLLATE \"C\")", .text)
            }
        return Expression(sql, type, mayBeNil: first.mayBeNil || second.mayBeNil)
    }
}
