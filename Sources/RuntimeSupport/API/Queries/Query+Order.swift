extension Query {
    /// Sort keys with their directions, as a value that a sort menu can hold.
    ///
    /// ```swift
    /// let choices: [Query<Book>.Order] = [.init(\.title.natural), .init(\.publishedYear, .descending).then(by: \.title)]
    /// let books = try context.fetch(Book.order(using: choices[1]))
    /// ```
    public struct Order: Hashable, @unchecked Sendable {
        /// The closures hold only key paths, which never change.
        fileprivate var keys: [(operand: (Fields<Model>) -> Operand, direction: SortDirection)]

        /// Sorts by what `order(by:_:)` takes.
        public init<Value>(_ field: KeyPath<Fields<Model>, Field<Value>>, _ direction: SortDirection = .ascending) {
            keys = [({ $0[keyPath: field].operand }, direction)]
        }

        /// Adds a sort key, which decides where the earlier ones tie.
        public func then<Value>(by field: KeyPath<Fields<Model>, Field<Value>>, _ direction: SortDirection = .ascending)
            -> Order
        {
            var longer: Order = self
            longer.keys += Order(field, direction).keys
            return longer
        }

        /// The same keys, each the other way round.
        public var reversed: Order {
            var other: Order = self
            other.keys = keys.map { ($0.operand, $0.direction == .ascending ? .descending : .ascending) }
            return other
        }

        /// Whether the two sort by the same keys, in the same directions.
        public static func == (left: Order, right: Order) -> Bool {
            Query().order(using: left) == Query().order(using: right)
        }

        /// Hashes the keys and their directions.
        public func hash(into hasher: inout Hasher) { hasher.combine(Query().order(using: self)) }
    }

    /// Adds the sort keys of an `Order`.
    public func order(using order: Order) -> Query {
        order.keys.reduce(self) { $0.ordered(by: $1.operand(fields), $1.direction) }
    }
}

extension PersistentModel {
    /// Every object, sorted by a `Query.Order`.
    public static func order(using order: Query<Self>.Order) -> Query<Self> { Query().order(using: order) }
}
