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
    public func min<Model, Value>(_ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>) throws
        -> Value._Unwrapped? where Value._Unwrapped: Comparable, Value._Unwrapped._Selected == Value._Unwrapped
    {
        try extreme(query.fields[keyPath: field], of: query, isGreatest: false)
    }

    /// The greatest value, or nil if there is none.
    public func max<Model, Value>(_ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>) throws
        -> Value._Unwrapped? where Value._Unwrapped: Comparable, Value._Unwrapped._Selected == Value._Unwrapped
    {
        try extreme(query.fields[keyPath: field], of: query, isGreatest: true)
    }

    /// The sum: an Int for integers of any width, a Double for Doubles and Floats, and an exact Decimal for Decimals.
    ///
    /// ```swift
    /// let chapters = try context.sum(\.chapters.count, of: Book.where { $0.author == author })
    /// ```
    ///
    /// - Throws: `invalidQuery` if it does not fit in its type.
    public func sum<Model, Value: _StoredNumber>(_ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>)
        throws -> Value._Sum._Selected
    {
        try sum(of: query) { $0[keyPath: field] }
    }

    /// The sum of something that is worked out for each object.
    ///
    /// ```swift
    /// let pages = try context.sum(of: Book.all) { $0.chapters.count * 20 }
    /// ```
    public func sum<Model, Value: _StoredNumber>(of query: Query<Model>, _ value: (Fields<Model>) -> Field<Value>)
        throws
        -> Value._Sum._Selected
    {
        try one(Value._Sum.self, .total(value(query.fields).operand.sum), of: Model.self, query.plan)
    }

    /// The mean, or nil if there are no values: a Decimal for Decimals, and otherwise a Double.
    ///
    /// ```swift
    /// let seconds = try context.average(\.duration, of: Audiobook.all)
    /// ```
    public func average<Model, Value: _StoredNumber>(
        _ field: KeyPath<Fields<Model>, Field<Value>>, of query: Query<Model>
    ) throws -> Value._Mean._Unwrapped._Selected? {
        try one(
            Value._Mean._Unwrapped?.self, .total(query.fields[keyPath: field].operand.mean), of: Model.self, query.plan)
    }

    private func extreme<Model, Value>(_ field: Field<Value>, of query: Query<Model>, isGreatest: Bool) throws
        -> Value._Unwrapped._Selected?
    {
        var plan: QueryPlan = query.plan
        let output: QueryOutput = field.operand.extreme(isGreatest: isGreatest, in: &plan)
        return try one(Value._Unwrapped?.self, output, of: Model.self, plan)
    }

    /// No row counts as null.
    private func one<Value: _StoredScalar>(
        _: Value.Type, _ output: QueryOutput, of model: PersistentObject.Type, _ plan: QueryPlan
    ) throws -> Value._Selected {
        var stored: SQLValue = .null
        try QueryRunner(graph: graph).scan(output, of: graph.mapping.entity(of: model), plan) { stored = $0 }
        guard let value = Value._decode(_StoredValue(value: stored)) else {
            throw PersistenceError(selecting: stored, as: Value._Unwrapped.self, of: "\(model)", by: nil)
        }
        return value
    }
}
