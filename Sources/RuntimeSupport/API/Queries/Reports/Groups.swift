// The closure's result picks the overload, as it does for `select`.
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
    public func group<Key: _Selectable>(by key: (Fields<Model>) -> Key) -> Groups<Key> {
        Groups(of: self, key: key(fields))
    }

    /// Groups by two keys, which are then `$0.key.0` and `$0.key.1`.
    @_disfavoredOverload
    public func group<A: _Selectable, B: _Selectable>(by key: (Fields<Model>) -> (A, B)) -> Groups<(A, B)> {
        Groups(of: self, key: key(fields))
    }

    /// Groups by three keys.
    @_disfavoredOverload
    public func group<A: _Selectable, B: _Selectable, C: _Selectable>(by key: (Fields<Model>) -> (A, B, C)) -> Groups<
        (A, B, C)
    > {
        Groups(of: self, key: key(fields))
    }

    /// Groups by more keys.
    @_disfavoredOverload
    public func group<A: _Selectable, B: _Selectable, C: _Selectable, D: _Selectable, each Other: _Selectable>(
        by key: (Fields<Model>) -> (A, B, C, D, repeat each Other)
    ) -> Groups<(A, B, C, D, repeat each Other)> {
        Groups(of: self, key: key(fields))
    }

    /// The groups of a query's objects. `select` says what to fetch of each.
    public struct Groups<Key> {
        fileprivate var report: _Report
        fileprivate let group: Group<Key>

        fileprivate init(of query: Query, key: Key) {
            report = _Report(plan: query.plan, grouping: Grouping(keys: _Columns(key).identities))
            group = Group(key: key, fields: query.fields)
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

extension Query.Groups: _SelectionSource {
    /// The query so far, and what stands for each group.
    public var _source: (report: _Report, fields: Query.Group<Key>) { (report, group) }
    /// The model whose objects are grouped.
    public typealias _Model = Model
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
