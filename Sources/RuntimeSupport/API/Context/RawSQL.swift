import SchemaIR
import SchemaStore

/// An SQL query whose interpolated values are bound, never spliced into the text.
///
/// Values take the form in which the store holds them, so a Date compares with its column. For the name of a column or
/// a table, write `\(identifier: name)`. An Array or a Set can follow `IN`.
public struct RawSQL: ExpressibleByStringInterpolation, Sendable {
    /// Collects the text and the values.
    public struct StringInterpolation: StringInterpolationProtocol, Sendable {
        fileprivate var parts: [RawQueryPart] = []
        /// The type of a value that has no form in the store.
        fileprivate var unsupported: String?

        /// Starts an empty query.
        public init(literalCapacity: Int, interpolationCount: Int) {}

        /// Adds SQL.
        public mutating func appendLiteral(_ literal: String) { parts.append(.text(literal)) }

        /// Binds a value of a built-in type or a generated enum, or nil.
        public mutating func appendInterpolation<Value>(_ value: Value?) {
            let stored: SQLValue? = value.map { SQLValue(scalar: $0) } ?? .null
            if stored == nil { unsupported = "\(Value.self)" }
            parts.append(.value(stored ?? .null, ScalarType(holding: value.map { type(of: $0 as Any) } ?? Value.self)))
        }

        /// Binds any number of values, to follow `IN`.
        public mutating func appendInterpolation<Value>(_ values: [Value]) {
            let stored: [SQLValue] = values.compactMap { SQLValue(scalar: $0) }
            if stored.count < values.count { unsupported = "\(Value.self)" }
            parts.append(.list(stored, ScalarType(holding: values.first.map { type(of: $0 as Any) } ?? Value.self)))
        }

        /// Binds any number of values, to follow `IN`.
        public mutating func appendInterpolation<Value>(_ values: Set<Value>) { appendInterpolation(Array(values)) }

        /// Adds the name of a column or a table, in quotes. One that does not exist fails the query.
        public mutating func appendInterpolation(identifier: String) { parts.append(.identifier(identifier)) }
    }

    private let contents: StringInterpolation

    var parts: [RawQueryPart] {
        get throws {
            guard let type = contents.unsupported else { return contents.parts }
            throw PersistenceError(.invalidQuery, "this \(type) cannot be bound in SQL")
        }
    }

    /// A query with no values.
    public init(stringLiteral text: String) { contents = StringInterpolation(text) }

    /// A query with values.
    public init(stringInterpolation: StringInterpolation) { contents = stringInterpolation }
}

extension RawSQL.StringInterpolation {
    fileprivate init(_ text: String) {
        self.init(literalCapacity: 0, interpolationCount: 0)
        appendLiteral(text)
    }
}

/// One row of the result of a `RawSQL` query.
public struct RawRow: Sendable {
    /// The names of the columns, in order.
    public let columns: [String]
    fileprivate let values: [SQLValue]

    /// A column as a built-in type or a generated enum, or nil if it is NULL. If no column has exactly the name, case is ignored.
    ///
    /// - Throws: `invalidQuery` if there is no such column, or its value is not exactly one of the type.
    public func value<Value>(_ column: String, as type: Value.Type = Value.self) throws -> Value? {
        guard
            let offset = columns.firstIndex(of: column)
                ?? columns.firstIndex(where: { $0.lowercased() == column.lowercased() })
        else {
            throw PersistenceError(.invalidQuery, "the result has no column '\(column)', only \(columns)")
        }
        if values[offset] == .null { return nil }
        guard let value = values[offset].scalar(as: type) ?? values[offset].number(as: type) else {
            throw PersistenceError(.invalidQuery, "the column '\(column)' does not hold a \(type)")
        }
        return value
    }
}

extension SQLValue {
    /// The same number as another type. What is computed from a Decimal can be text or a REAL.
    fileprivate func number<Value>(as type: Value.Type) -> Value? {
        var number: DecimalText? = text.flatMap(DecimalText.init)
        if case .real(let real) = self, SQLNumber(self)?.isExact == true { number = DecimalText(String(real)) }
        guard let text = number?.description else { return nil }
        let forms: [SQLValue?] = [Int64(text).map(SQLValue.integer), Double(text).map(SQLValue.real), .text(text)]
        return forms.lazy.compactMap { $0?.scalar(as: type) }.first
    }
}

extension ModelContainer {
    /// Runs one SQL query on what has been saved. It cannot write.
    ///
    /// ```swift
    /// let year = 1970
    /// let rows = try container.rows("SELECT format, count(*) AS n FROM Book WHERE publishedYear > \(year) GROUP BY 1")
    /// let count = try rows.first?.value("n", as: Int.self)
    /// ```
    ///
    /// - Throws: `invalidQuery` if the statement writes, sorts or groups by an interpolated value, or interpolates a
    ///   value that has no stored form; or `sqlite` or `postgres` if the database rejects it.
    public func rows(_ query: RawSQL) throws -> [RawRow] {
        let (columns, rows): ([String], [[SQLValue]]) = try database.store.rows(query.parts)
        return rows.map { RawRow(columns: columns, values: $0) }
    }
}

extension ModelContext {
    /// The objects whose `_id`s an SQL query gives, in its order. The query reads what has been saved.
    ///
    /// ```swift
    /// let years = [1969, 1974]
    /// let books = try context.fetch(Book.self, sql: "SELECT _id FROM Book WHERE publishedYear IN \(years)")
    /// ```
    ///
    /// Objects that this context has deleted are left out, and so are those of other entities in the same table.
    ///
    /// - Throws: What `ModelContainer.rows(_:)` and `fetch(_:)` throw, and `invalidQuery` unless the query has one column
    ///   named `_id`, which holds ids from the model's table.
    public func fetch<Model: PersistentObject>(_ model: Model.Type, sql: RawSQL) throws -> [Model] {
        try QueryRunner(graph: graph).fetch(graph.mapping.entity(of: model), by: sql.parts).map {
            unsafeDowncast($0, to: model)
        }
    }
}
