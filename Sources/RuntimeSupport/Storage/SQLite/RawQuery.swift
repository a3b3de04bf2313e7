import SchemaIR
import SchemaStore

/// Runs an app's own SQL, so that it means what it seems to.
package struct RawQuery {
    /// What follows a list of sort or group keys.
    private static let listEnds: Set<String> = [
        "LIMIT", "HAVING", "WINDOW", "ORDER", "UNION", "EXCEPT", "INTERSECT", "ROWS", "RANGE", "GROUPS", ";", ")",
    ]

    private let sql: SQL
    /// In upper case.
    private let tokens: [String]

    /// Whether it is one query that does no more than read, even while SQLite parses it, as a PRAGMA may.
    var isPlainSelect: Bool {
        ["SELECT", "WITH", "VALUES"].contains(tokens.first) && !tokens.dropLast().contains(";")
    }

    package init(_ parts: [RawQueryPart]) throws {
        var sql: SQL = ""
        for part in parts {
            switch part {
            case .text(let text): sql.appendLiteral(text)
            case .identifier(let name): sql += .name(name)
            case .list(let values, _):
                // In any other place, a subquery would stand for its first value alone.
                let before: [String] = SQLToken.all(in: sql.text).suffix(2).map { $0.text.uppercased() }
                guard before.last == "IN" || before == ["IN", "("] else {
                    throw PersistenceError(.invalidQuery, "in raw SQL, an Array or a Set can only follow IN")
                }
                let select: SQL = "SELECT value FROM \(list: values)"
                sql += before.last == "IN" ? "(\(select))" : select
            // A Decimal is bound as text, so the collation is all that marks it as a number.
            case .value(let value, let type):
                sql += "\(value)\(raw: type == .decimal ? " COLLATE schemagen_decimal" : "")"
            }
        }
        self.sql = sql
        tokens = SQLToken.all(in: sql.text).map { $0.text.uppercased() }
    }

    package static var quotedValueError: PersistenceError {
        PersistenceError(
            .invalidQuery,
            #"raw SQL takes its values interpolated, and outside any quotes, as in LIKE '%' || \(text) || '%'"#)
    }

    /// Throws if it sorts or groups by a bound value.
    package func checkKeys() throws {
        guard keys.contains(where: RawQuery.isBoundValue) else { return }
        throw PersistenceError(
            .invalidQuery,
            #"raw SQL sorts or groups by an interpolated value, which does nothing. For a column, write \(identifier: name)"#
        )
    }

    func run(on pooled: PooledConnection, of layout: StoreLayout) throws -> (columns: [String], rows: [[SQLValue]]) {
        let statement: Statement = try pooled.connection.statement(sql.text)
        guard statement.isQuery else {
            throw PersistenceError(.invalidQuery, "raw SQL must be a query that only reads")
        }
        guard statement.parameterCount == sql.bindings.count else { throw RawQuery.quotedValueError }
        try checkKeys()
        let columns: [String] = statement.columnNames
        var exact: SQL = sql
        exact.text = DecimalRewriter.query(sql.text, giving: columns, in: layout)
        var rows: [[SQLValue]] = []
        try pooled.read(exact) { row in rows.append(columns.indices.map { row[$0] }) }
        return (columns, rows)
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
