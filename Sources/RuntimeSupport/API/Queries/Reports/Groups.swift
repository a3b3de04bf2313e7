// The closure's result, a field or a tuple, picks the overload.
// swift-format-ignore-file: AmbiguousTrailingClosureOverload

import SchemaStore

extension Query {
    /// Puts the objects that have the same key together. The key is a field or a to-one.
    ///
    /// ```swift
    /// let perFormat: [(Format, Int, Int)] = try context.fetch(
    ///     Book.all.group { $0.format }.select { ($0.key, $0.count, $0.sum { $0.chapters.count }) })
    /// ```
    ///
    /// Groups come in the order of their keys, with nil first.
    @_disfavoredOverload
    public func group<Key: _Selectable>(by key: (Fields<Model>) -> Key) -> Groups<Key> {
        Groups(of: self, key: key(fields))
    }

    /// Groups by a tuple of keys, which are then `$0.key.0`, `$0.key.1` and so on.
    public func group<First: _Selectable, Second: _Selectable, each Other: _Selectable>(
        by key: (Fields<Model>) -> (First, Second, repeat each Other)
    ) -> Groups<(First, Second, repeat each Other)> {
        Groups(of: self, key: key(fields))
    }

    /// The groups of a query's objects. `select` says what to fetch of each.
    public struct Groups<Key> {
        @usableFromInline var report: _Report
        @usableFromInline let group: Group<Key>

        fileprivate init(of query: Query, key: Key) {
            report = _Report(plan: query.plan, grouping: Grouping(keys: _Columns(key).identities))
            group = Group(key: key, fields: query.fields)
        }

        /// One value of each group.
        @inlinable @_disfavoredOverload
        public func select<Column: _Selectable>(_ column: (Group<Key>) -> Column) -> Selection<
            Group<Key>, Column._Selected
        > {
            Selection(report, of: group, column(group)) { try Column._read(from: &$0) }
        }

        /// A tuple of values of each group.
        @inlinable
        public func select<First: _Selectable, Second: _Selectable, each Other: _Selectable>(
            _ columns: (Group<Key>) -> (First, Second, repeat each Other)
        )
            -> Selection<Group<Key>, (First._Selected, Second._Selected, repeat (each Other)._Selected)>
        {
            Selection(report, of: group, columns(group)) {
                (try First._read(from: &$0), try Second._read(from: &$0), repeat try (each Other)._read(from: &$0))
            }
        }

        /// Keeps only the groups that pass a test, such as `$0.count > 1`.
        public func `where`(@_Conditions _ test: (Group<Key>) -> any _Test) -> Self {
            changing { $0.grouping?.conditions += test(group)._condition.term.conjuncts }
        }

        /// Adds a sort key, such as `\.count`. Groups that tie come in the order of their keys.
        public func order<Value>(by value: KeyPath<Group<Key>, Field<Value>>, _ direction: SortDirection = .ascending)
            -> Self
        {
            changing { $0.order(by: group[keyPath: value].operand, direction) }
        }

        /// Adds a sort key that is worked out for each group, such as a sum.
        public func order<Value>(_ direction: SortDirection = .ascending, _ value: (Group<Key>) -> Field<Value>) -> Self
        {
            changing { $0.order(by: value(group).operand, direction) }
        }

        /// Keeps at most this many groups.
        public func limit(_ count: Int) -> Self { changing { $0.limit(count) } }

        /// Skips this many groups.
        public func offset(_ count: Int) -> Self { changing { $0.offset(count) } }

        private func changing(_ change: (_Report) -> Void) -> Self {
            var copy: Self = self
            copy.report = report.changing(change)
            return copy
        }
    }

    /// One group in a query. Its sums and other aggregates leave out nils.
    public struct Group<Key> {
        /// What its objects have in common.
        public let key: Key
        fileprivate let fields: Fields<Model>

        /// How many objects it has.
        public var count: Field<Int> { Field(.aggregate(.count, [])) }

        /// How many of its objects pass a test.
        public func count(@_Conditions where test: (Fields<Model>) -> any _Test) -> Field<Int> {
            Field(.aggregate(.sum(.integer), [test(fields)._condition.term]))
        }

        /// The sum: an Int for integers of any width, a Double for Doubles and Floats, and an exact Decimal for Decimals.
        public func sum<Value: _StoredNumber>(_ value: (Fields<Model>) -> Field<Value>) -> Field<Value._Sum> {
            Field(value(fields).operand.sum)
        }

        /// The mean: a Decimal for Decimals, and otherwise a Double.
        public func average<Value: _StoredNumber>(_ value: (Fields<Model>) -> Field<Value>) -> Field<Value._Mean> {
            Field(value(fields).operand.mean)
        }

        /// The least value.
        public func min<Value>(_ value: (Fields<Model>) -> Field<Value>) -> Field<Value>
        where Value._Unwrapped: Comparable {
            Field(value(fields).operand.extreme(isGreatest: false))
        }

        /// The greatest value.
        public func max<Value>(_ value: (Fields<Model>) -> Field<Value>) -> Field<Value>
        where Value._Unwrapped: Comparable {
            Field(value(fields).operand.extreme(isGreatest: true))
        }
    }
}

// The aggregates of a field over a group.
extension Operand {
    var sum: Term { Term(.aggregate(.sum(Term.OperandKind(type)), [term])) }
    var mean: Term { Term(.aggregate(.mean(Term.OperandKind(type)), [term])) }

    func extreme(isGreatest: Bool) -> Operand {
        let values: [Term] = sortsByValue ? [term] : [term, ordinal]
        return Operand(Term(.aggregate(isGreatest ? .greatest : .least, values)), folding: folding, type: type)
    }

    /// What gives the extreme of all of a query's objects, by an index if there is one.
    func extreme(isGreatest: Bool, in plan: inout QueryPlan) -> QueryOutput {
        if sortsByValue { return .extreme(term, isGreatest: isGreatest) }
        guard plan.limit == nil, plan.offset == 0 else { return .total(extreme(isGreatest: isGreatest).term) }
        plan.conditions.append(ordinal.hasValue)
        (plan.order, plan.limit) = ([(ordinal, isGreatest)], 1)
        return .columns([term], nil)
    }

    private var sortsByValue: Bool { folding == nil && rankedCases(of: type) == nil }
}
