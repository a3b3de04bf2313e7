import SchemaStore

// Answers about a query's objects that load none of them. All see unsaved changes, and leave out nils.
extension ModelContext {
    /// How many objects match.
    ///
    /// ```swift
    /// let paperbacks = try context.count(Book.where { $0.format == .paperback })
    /// ```
    public func count<Model>(_ query: Query<Model>) throws -> Int {
        var count: Int = 0
        try QueryRunner(graph: graph).scan(.count, of: graph.mapping.entity(of: Model.self), query.plan) {
            count = Int($0.integer ?? 0)
        }
        return count
    }

    /// Whether any object matches.
    ///
    /// ```swift
    /// let isTaken = try context.exists(Author.where { $0.email == "u@example.org" })
    /// ```
    public func exists(_ query: Query<some PersistentObject>) throws -> Bool {
        try count(query.limit(Swift.min(1, query.plan.limit ?? 1))) > 0
    }

    /// The least value, or nil if there is none.
    ///
    /// ```swift
    /// let earliest = try context.min(\.publishedYear, of: Book.all)
    /// ```
    public func min<Model, Value: _StoredScalar>(_ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>)
        throws -> Value._Unwrapped? where Value._Unwrapped: Comparable
    {
        try extreme(.ascending, field, of: query, Swift.min)
    }

    /// The greatest value, or nil if there is none.
    public func max<Model, Value: _StoredScalar>(_ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>)
        throws -> Value._Unwrapped? where Value._Unwrapped: Comparable
    {
        try extreme(.descending, field, of: query, Swift.max)
    }

    /// The sum of integers of any width.
    ///
    /// ```swift
    /// let chapters = try context.sum(\.chapters.count, of: Book.where { $0.author == author })
    /// ```
    ///
    /// - Throws: `invalidQuery` if it does not fit in an `Int`.
    public func sum<Model, Value: BinaryInteger>(_ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>)
        throws -> Int
    {
        // Counting the wraps lets a sum leave the range and come back.
        let total: (low: Int, wraps: Int) = try reduce(
            query.fields[keyPath: field], of: query, into: (low: 0, wraps: 0)
        ) { total, value in
            let (low, hasWrapped): (Int, Bool) = total.low.addingReportingOverflow(Int(truncatingIfNeeded: value))
            total = (low, total.wraps + (hasWrapped ? Int(value.signum()) : 0))
        }.result
        guard total.wraps == 0 else { throw PersistenceError(.invalidQuery, "the sum does not fit in an Int") }
        return total.low
    }

    /// The sum of Doubles or Floats.
    public func sum<Model, Value: BinaryFloatingPoint>(
        _ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>
    ) throws -> Double {
        try reduce(query.fields[keyPath: field], of: query, into: 0) { $0 += Double($1) }.result
    }

    /// The sum of Decimals, with no detour through floating point.
    ///
    /// - Throws: `invalidQuery` if it does not fit in a `Decimal`.
    public func sum<Model>(_ field: KeyPath<Fields<Model>, Field<Decimal>>, of query: Query<Model>) throws -> Decimal {
        try decimalTotal(field, of: query).result
    }

    /// The mean of integers, or nil if there are none.
    public func average<Model, Value: BinaryInteger>(
        _ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>
    ) throws -> Double? {
        try mean(reduce(query.fields[keyPath: field], of: query, into: 0) { $0 += Double($1) })
    }

    /// The mean of Doubles or Floats, or nil if there are none.
    ///
    /// ```swift
    /// let seconds = try context.average(\.duration, of: Audiobook.all)
    /// ```
    public func average<Model, Value: BinaryFloatingPoint>(
        _ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>
    ) throws -> Double? {
        try mean(reduce(query.fields[keyPath: field], of: query, into: 0) { $0 += Double($1) })
    }

    /// The mean of Decimals, or nil if there are none.
    public func average<Model>(_ field: KeyPath<Fields<Model>, Field<Decimal>>, of query: Query<Model>) throws
        -> Decimal?
    {
        let total: (result: Decimal, count: Int) = try decimalTotal(field, of: query)
        return total.count == 0 ? nil : total.result / Decimal(total.count)
    }

    /// SQL does not know the order that an app gives an enum, so there every value is read.
    private func extreme<Model, Value: _StoredScalar>(
        _ direction: SortDirection, _ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>,
        _ choose: (Value._Unwrapped, Value._Unwrapped) -> Value._Unwrapped
    ) throws -> Value._Unwrapped? {
        let values = Field<Value._Unwrapped>(query.fields[keyPath: field].term)
        return try reduce(values, of: query, extreme: Field<Value>.ranking == nil ? direction : nil, into: nil) {
            $0 = choose($0 ?? $1, $1)
        }.result
    }

    private func mean(_ total: (result: Double, count: Int)) -> Double? {
        total.count == 0 ? nil : total.result / Double(total.count)
    }

    private func decimalTotal<Model>(_ field: KeyPath<Fields<Model>, Field<Decimal>>, of query: Query<Model>) throws
        -> (result: Decimal, count: Int)
    {
        let total: (result: Decimal, count: Int) = try reduce(query.fields[keyPath: field], of: query, into: 0) {
            $0 += $1
        }
        guard !total.result.isNaN else { throw PersistenceError(.invalidQuery, "the sum does not fit in a Decimal") }
        return total
    }

    private func reduce<Model, Value, Result>(
        _ field: Field<Value>, of query: Query<Model>, extreme: SortDirection? = nil, into initial: Result,
        _ add: (inout Result, Value) -> Void
    ) throws -> (result: Result, count: Int) {
        var total: (result: Result, count: Int) = (initial, 0)
        let output: QueryOutput =
            extreme.map { .extreme(field.term, isGreatest: $0 == .descending) } ?? .values(field.term)
        try QueryRunner(graph: graph).scan(output, of: graph.mapping.entity(of: Model.self), query.plan) { stored in
            if stored == .null { return }
            guard let value = stored.scalar(as: Value.self) else {
                throw PersistenceError(
                    .invalidStoredValue, "a stored value of \(Model.self) is not a valid \(Value.self)", rule: "type")
            }
            add(&total.result, value)
            total.count += 1
        }
        return total
    }
}
