import SchemaPostgres

/// Runs an app's own SQL, so that it can only read, and leaves nothing behind on its connection.
struct RawServerQuery {
    private var sql: ServerSQL = ""
    private let namespace: Namespace

    init(_ parts: [RawQueryPart], in layout: ServerLayout) throws {
        namespace = layout.namespace
        try RawQuery(parts).checkKeys()
        for part in parts {
            switch part {
            case .text(let text): sql.appendLiteral(try RawServerQuery.withoutNUL(text))
            case .identifier(let name): sql += .name(serverName(try RawServerQuery.withoutNUL(name)))
            case .list(let values, let scalar):
                let array = try ValueArray(ColumnType(values.first ?? .null, like: ColumnType(.scalar(scalar))), values)
                let select: ServerSQL = "SELECT unnest(\(array.parameters[0].undeclared))"
                sql += SQLToken.all(in: sql.text).last?.text == "(" ? select : "(\(select))"
            case .value(let value, let scalar):
                let type = ColumnType(value, like: ColumnType(.scalar(scalar)))
                // A number that is written out is an `int` if it fits, and most functions take no other.
                let isSmall: Bool = type == .integer && value.integer.flatMap { Int32(exactly: $0) } != nil
                sql += "(\(try Parameter(value, as: type).undeclared)\(isSmall ? "::int" : ""))"
            }
        }
        if let ambiguity = layout.ambiguity(in: sql.text) { throw PersistenceError(.invalidQuery, ambiguity) }
    }

    func run(in transaction: ServerTransaction) throws -> (columns: [String], rows: [[SQLValue]]) {
        // A cursor takes nothing but one query.
        let statements: [ServerSQL] = [
            "SET LOCAL transaction_read_only = on", namespace.searchPath, "DECLARE _raw NO SCROLL CURSOR FOR \(sql)",
            "FETCH ALL FROM _raw",
        ]
        let commands: [Command] = statements.map { Command($0, isReusable: false, explain: RawServerQuery.explain) }
        let result: ResultRows = Array(try transaction.step(commands, keeping: false, isCancellable: true))[3]
        let columns: [String] = result.columnNames
        let rows: [[SQLValue]] = try result.indices.map { row in
            try columns.indices.map { column in
                guard let value = result.value(row, column) else {
                    throw PersistenceError(
                        .invalidQuery, "no Swift type holds the column '\(columns[column])'. Cast it to text")
                }
                return value
            }
        }
        return (columns, rows)
    }

    private static func withoutNUL(_ text: String) throws -> String {
        guard text.utf8.contains(0) else { return text }
        throw PersistenceError(.invalidQuery, "raw SQL holds the character NUL")
    }

    private static func explain(_ error: ServerError) -> (any Error)? {
        switch error.code {
        case "42P18": RawQuery.quotedValueError
        case "25006", "0A000", "42601":
            PersistenceError(.invalidQuery, "raw SQL must be one query that only reads: \(error.cause)")
        // These classes are mistakes in the SQL, such as a name that no column has, or a cast that fails.
        case let code where ["21", "22", "42"].contains(code.prefix(2)) && code != "42501":
            PersistenceError(.invalidQuery, "\(error.cause) (SQLSTATE \(code))")
        default: nil
        }
    }
}

extension ColumnType {
    /// The given type if a value can be of it, and otherwise the value's own.
    init(_ value: SQLValue, like other: ColumnType?) {
        let fitting: [ColumnType] =
            switch value {
            case .null: [other ?? .text]
            case .integer: [.integer, .boolean, .decimal]
            case .real: [.double, .date]
            case .text: [.text, .decimal, .uuid]
            case .blob: [.data]
            }
        self = fitting.first { $0 == other } ?? fitting[0]
    }
}
