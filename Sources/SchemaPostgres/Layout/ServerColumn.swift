/// A column of a layout, as a server has it.
package struct ServerColumn: Sendable {
    package let source: Column
    package let type: ColumnType
    /// The server's names of its columns: one, or a date's two.
    package let names: [String]
    /// The same, quoted.
    package let parts: [ServerSQL]

    init(_ column: Column) {
        source = column
        type =
            switch column.role {
            case .attribute(let attribute): ColumnType(attribute.property.type)
            case .entity, .foldedKey: .text
            case .key, .toOne, .position, .end: .integer
            }
        names = (type == .date ? [column.name, "_\(column.name)_rest"] : [column.name]).map(serverName)
        parts = names.map(ServerSQL.name)
    }

    package var name: ServerSQL { parts[0] }

    package var attribute: Owned<Attribute>? {
        if case .attribute(let attribute) = source.role { attribute } else { nil }
    }

    /// Whether the server works it out. It does so for folded keys, so that no program can leave one wrong.
    package var isGenerated: Bool {
        if case .foldedKey = source.role { true } else { false }
    }

    /// The DEFAULT of each part, where it has one.
    func defaults(in namespace: Namespace) throws -> [ServerSQL?] {
        if source.role == .key { return [namespace.nextKey] }
        return try literals(for: (source.isRequired ? attribute?.property.storedDefault : nil) ?? .null)
    }

    /// A constant for each part. Null needs none, but for a remainder.
    func literals(for value: SQLValue) throws -> [ServerSQL?] {
        switch (value, type) {
        case (.integer(let integer), _): return ["'\(raw: String(integer))'::\(raw: type.rawValue)"]
        case (.real(let seconds), .date):
            _ = try Parameter(value, as: type)
            let instant: Instant? = Instant(seconds: seconds)
            let interval: ServerSQL = "interval '\(raw: String(instant?.microseconds ?? 0)) microseconds'"
            return [
                "(timestamptz '2000-01-01 00:00:00+00' + \(interval))",
                "'\(raw: String(instant?.remainder ?? 0))'::float8",
            ]
        case (.real(let real), _): return ["'\(raw: String(real + 0))'::float8"]
        case (.text(let text), _):
            _ = try Parameter(value, as: type)
            return ["\(text: text)::\(raw: type.rawValue)"]
        case (.blob(let bytes), _): return ["decode('\(raw: Data(bytes).base64EncodedString())', 'base64')"]
        case (.null, _): return type == .date ? [nil, "0"] : [nil]
        }
    }

    /// What CREATE TABLE or ADD COLUMN says of each part.
    func definitions(in table: Table, of namespace: Namespace, isRequired: Bool, defaults: [ServerSQL?]) -> [ServerSQL]
    {
        var first: ServerSQL = "\(name) \(raw: type.rawValue)\(type.collation)"
        if let key = table.foldedKeys.first(where: { $0.column == source.name }) {
            first +=
                " GENERATED ALWAYS AS (\(namespace.key(of: .name(serverName(key.value)), foldedBy: key.folding))) STORED"
        }
        if isRequired { first += " NOT NULL" }
        if let value = defaults[0] { first += " DEFAULT \(value)" }
        return [first] + zip(parts, defaults).dropFirst().map { "\($0) float8 NOT NULL DEFAULT \($1 ?? "0")" }
    }
}

/// The list of a SELECT. The remainders of dates come last, so that every other column has the offset that it has in SQLite.
package struct ColumnSelection {
    private var values: [ServerSQL] = []
    private var remainders: [ServerSQL] = []

    package init(_ columns: [ServerColumn] = [], of alias: ServerSQL = "t0") {
        for column in columns { add(column, of: alias) }
    }

    static func remainder(of offset: Int) -> String { "_rest\(offset)" }

    package var sql: ServerSQL { (values + remainders).joined() }

    /// Returns its offset.
    @discardableResult
    package mutating func add(_ column: ServerColumn, of alias: ServerSQL) -> Int {
        if column.type == .date {
            // A null costs less to send, and reads as zero.
            remainders.append(
                "nullif(\(alias).\(column.parts[1]), 0) AS \(raw: ColumnSelection.remainder(of: values.count))")
        }
        return add("\(alias).\(column.name)")
    }

    @discardableResult
    package mutating func add(_ expression: ServerSQL) -> Int {
        values.append(expression)
        return values.count - 1
    }
}
