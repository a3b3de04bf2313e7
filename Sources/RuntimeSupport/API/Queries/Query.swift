import SchemaStore

/// The direction of a sort key. Nil is the least value.
public enum SortDirection: Sendable {
    /// Least first.
    case ascending
    /// Greatest first.
    case descending
}

/// Which objects of a model and its subclasses to fetch, and in what order.
///
/// ```swift
/// let query = Book.where { $0.publishedYear > 1970 && $0.author.name.hasPrefix("U") }
///     .order(by: \.title).limit(20).prefetch(\.chapters)
/// let books = try context.fetch(query)
/// ```
///
/// Objects that no sort key tells apart come in the order in which they entered the store. The limit and the offset
/// apply last, wherever they are written.
public struct Query<Model: PersistentObject> {
    var plan: QueryPlan = QueryPlan()

    @usableFromInline var fields: Fields<Model> { Fields(path: Path(scope: plan.scope)) }

    /// Keeps only the objects that also pass this test.
    ///
    /// ```swift
    /// var query = Book.where { $0.publishedYear > 1970 }
    /// query = query.where { $0.format == .ebook }
    /// ```
    ///
    /// The closure may have a condition on each line, and `if`, `else`, `switch` and `for`. An object has to pass all the
    /// conditions that are reached.
    public func `where`(@_Conditions _ test: (Fields<Model>) -> any _Test) -> Query {
        changing { $0.conditions += test(fields)._condition.term.conjuncts }
    }

    @usableFromInline var expectedCount: Int { plan.expectedCount }

    /// Adds a sort key, which decides where the earlier ones tie.
    ///
    /// ```swift
    /// let newestFirst = Book.order(by: \.publishedYear, .descending).order(by: \.author.name)
    /// ```
    public func order<Value: _StoredScalar>(
        by field: KeyPath<Fields<Model>, Field<Value>>, _ direction: SortDirection = .ascending
    )
        -> Query
    {
        ordered(by: fields[keyPath: field].operand, direction)
    }

    /// Adds a sort key that is worked out from fields.
    ///
    /// ```swift
    /// let longestFirst = Book.all.order(.descending) { $0.chapters.count + 1 }
    /// ```
    public func order<Value>(_ direction: SortDirection = .ascending, _ value: (Fields<Model>) -> Field<Value>) -> Query
    {
        ordered(by: value(fields).operand, direction)
    }

    /// Keeps at most this many objects.
    public func limit(_ count: Int) -> Query { changing { $0.limit = max(0, count) } }

    /// Skips this many objects. SQLite still reads them, so for a long list use `ModelContext.page`.
    public func offset(_ count: Int) -> Query { changing { $0.offset = max(0, count) } }

    /// Loads a relationship of all the results, or a path such as `\.books.chapters`, with one query for each step.
    ///
    /// ```swift
    /// for author in try context.fetch(Author.all.prefetch(\.books.chapters)) {
    ///     print(author.books.flatMap(\.chapters).map(\.title))   // runs no further query
    /// }
    /// ```
    public func prefetch(_ relationship: KeyPath<Fields<Model>, some RelationshipField>) -> Query {
        changing { $0.prefetches.append(fields[keyPath: relationship]._path.slots) }
    }

    func ordered(by operand: Operand, _ direction: SortDirection) -> Query {
        changing { $0.order.append((operand.ordinal, direction == .descending)) }
    }

    private func changing(_ change: (inout QueryPlan) -> Void) -> Query {
        var copy: Query = self
        change(&copy.plan)
        return copy
    }
}

extension Query: Hashable {
    /// Whether the two were written alike, with the same values and objects.
    public static func == (left: Query, right: Query) -> Bool {
        QueryShape(left.plan).tokens == QueryShape(right.plan).tokens
    }

    /// Hashes all that the query says.
    public func hash(into hasher: inout Hasher) { hasher.combine(QueryShape(plan).tokens) }
}

extension PersistentModel {
    /// Every object of this model and its subclasses.
    public static var all: Query<Self> { Query() }

    /// The objects that pass a test.
    public static func `where`(@_Conditions _ test: (Fields<Self>) -> any _Test) -> Query<Self> { Query().where(test) }

    /// Every object, sorted.
    public static func order<Value: _StoredScalar>(
        by field: KeyPath<Fields<Self>, Field<Value>>, _ direction: SortDirection = .ascending
    ) -> Query<Self> {
        Query().order(by: field, direction)
    }

    /// Every object, sorted by something computed.
    public static func order<Value>(_ direction: SortDirection = .ascending, _ value: (Fields<Self>) -> Field<Value>)
        -> Query<Self>
    {
        Query().order(direction, value)
    }
}
