import SchemaIR
import SchemaStore

/// Readies an app's own SQL to run, so that it means what it seems to.
struct RawQuery {
    /// What follows a list of sort or group keys.
    private static let listEnds: Set<String> = [
        "LIMIT", "HAVING", "WINDOW", "ORDER", "UNION", "EXCEPT", "INTERSECT", "ROWS", "RANGE", "GROUPS", ";", ")",
    ]

    private let sql: SQL
    /// In upper case.
    private let tokens: [String]

    init(_ parts: [RawQueryPart]) {
        var sql: SQL = ""
        for part in parts {
            switch part {
            case .text(let text): sql.appendLiteral(text)
            case .identifier(let name): sql += .name(name)
            // A Decimal is bound as text, so the collation is all that marks it as a number.
            case .value(let value, let isDecimal):
                sql += "\(value)\(raw: isDecimal ? " COLLATE schemagen_decimal" : "")"
            }
        }
        self.sql = sql
        tokens = SQLToken.all(in: sql.text).map { $0.text.uppercased() }
    }

    /// Returns the SQL to run, and the names of the result's columns.
    func prepare(on connection: Connection, of layout: StoreLayout) throws -> (sql: SQL, columns: [String]) {
        let statement: Statement = try connection.statement(sql.text)
        guard statement.isQuery, statement.parameterCount == sql.bindings.count else {
            throw PersistenceError(
                .invalidQuery, "raw SQL must be a query that only reads, with its values interpolated")
        }
        guard !keys.contains(where: RawQuery.isBoundValue) else {
            throw PersistenceError(
                .invalidQuery,
                #"raw SQL sorts or groups by an interpolated value, which does nothing. For a column, write \(identifier: name)"#
            )
        }
        let columns: [String] = statement.columnNames
        var exact: SQL = sql
        exact.text = DecimalRewriter.query(sql.text, giving: columns, in: layout)
        return (exact, columns)
    }

    /// The expressions of every ORDER BY, GROUP BY and PARTITION BY.
    private var keys: [[String]] {
        tokens.indices.filter { tokens[$0] == "BY" }.flatMap { start in
            var keys: [[String]] = [[]]
            var depth: Int = 0
            for token in tokens[(start + 1)...] {
                if depth == 0, RawQuery.listEnds.contains(token) { break }
                depth += token == "(" ? 1 : token == ")" ? -1 : 0
                if depth == 0, token == "," { keys.append([]) } else { keys[keys.count - 1].append(token) }
            }
            return keys.map { Array($0.prefix { !["ASC", "DESC", "COLLATE", "NULLS"].contains($0) }) }
        }
    }

    /// Whether an expression is one bound value, perhaps inside brackets or functions such as `lower`.
    private static func isBoundValue(_ key: [String]) -> Bool {
        var operands: [String] = []
        for (offset, token) in key.enumerated() where token != "(" && token != ")" {
            if key.dropFirst(offset + 1).first != "(" { operands.append(token) }
        }
        return operands == ["?"]
    }
}
