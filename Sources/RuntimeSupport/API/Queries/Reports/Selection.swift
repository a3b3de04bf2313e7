import SchemaStore

/// A selection without its types. It is changed only through `changing`, so it can be shared.
public final class _Report {
    private(set) var plan: QueryPlan
    fileprivate(set) var columns: _Columns = _Columns()
    var grouping: Grouping?
    /// Whether the groups are those of `distinct`, which keeps the order of the objects.
    private(set) var isDistinct: Bool = false

    init(plan: QueryPlan, grouping: Grouping? = nil) { (self.plan, self.grouping) = (plan, grouping) }

    var output: QueryOutput { .columns(columns.terms, grouping) }

    func changing(_ change: (_Report) -> Void) -> _Report {
        let copy = _Report(plan: plan, grouping: grouping)
        (copy.columns, copy.isDistinct) = (columns, isDistinct)
        change(copy)
        return copy
    }

    func order(by operand: Operand, _ direction: SortDirection) {
        let key: (Term, Bool) = (operand.ordinal, direction == .descending)
        if grouping == nil || isDistinct { plan.order.append(key) } else { grouping?.order.append(key) }
        grouping?.keepsOrder = isDistinct
    }

    func limit(_ count: Int) {
        if grouping == nil { plan.limit = max(0, count) } else { grouping?.limit = max(0, count) }
    }

    func offset(_ count: Int) {
        if grouping == nil { plan.offset = max(0, count) } else { grouping?.offset = max(0, count) }
    }

    func makeDistinct() {
        guard grouping == nil else { return }
        (grouping, isDistinct) = (Grouping(keys: columns.identities, keepsOrder: !plan.order.isEmpty), true)
    }
}

extension Query {
    /// Values to fetch in place of whole objects. `Row` is one value, or a tuple of several.
    /// `Source` is what they are selected from: an object or a group.
    public struct Selection<Source, Row> {
        @usableFromInline var report: _Report
        @usableFromInline let read: (inout _Row) throws -> Row
        private let source: Source

        @usableFromInline
        init(
            _ origin: (report: _Report, fields: Source), _ values: (Source) -> Any,
            read: @escaping (inout _Row) throws -> Row
        ) {
            report = origin.report.changing { $0.columns = _Columns(values(origin.fields)) }
            (source, self.read) = (origin.fields, read)
        }

        /// Adds a sort key of the objects or the groups. It need not be among the selected values.
        public func order<Value>(by value: KeyPath<Source, Field<Value>>, _ direction: SortDirection = .ascending)
            -> Self
        {
            changing { $0.order(by: source[keyPath: value].operand, direction) }
        }

        /// Adds a sort key that is worked out, such as a group's sum.
        public func order<Value>(_ direction: SortDirection = .ascending, _ value: (Source) -> Field<Value>) -> Self {
            changing { $0.order(by: value(source).operand, direction) }
        }

        /// Keeps at most this many rows.
        public func limit(_ count: Int) -> Self { changing { $0.limit(count) } }

        /// Skips this many rows.
        public func offset(_ count: Int) -> Self { changing { $0.offset(count) } }

        /// Keeps one of each set of equal rows. They come in the order of their values or, if the query has an order, as each
        /// first appears in that.
        ///
        /// ```swift
        /// let years: [Int] = try context.fetch(Book.all.select { $0.publishedYear }.distinct())
        /// ```
        public func distinct() -> Self where Source == Fields<Model> { changing { $0.makeDistinct() } }

        private func changing(_ change: (_Report) -> Void) -> Self {
            var copy: Self = self
            copy.report = report.changing(change)
            return copy
        }
    }
}

extension Query: _SelectionSource {
    /// The query so far, and what stands for each object.
    public var _source: (report: _Report, fields: Fields<Model>) { (_Report(plan: plan), fields) }
    /// The model whose objects are selected from.
    public typealias _Model = Model
}

extension ModelContext {
    /// The values that a query selects, unsaved changes included.
    ///
    /// ```swift
    /// for (title, year) in try context.fetch(Book.all.select { ($0.title, $0.publishedYear) }) { print(title, year) }
    /// ```
    ///
    /// - Throws: What fetching objects throws; `invalidQuery` if a computed number overflows; and `missingRelationship` if a
    ///   value is read through a required to-one whose destination this context has deleted.
    @inlinable
    public func fetch<Model, Source, Row>(_ selection: Query<Model>.Selection<Source, Row>) throws -> [Row] {
        var rows: [Row] = []
        try _Row.forEach(in: selection.report, of: Model.self, context: self) { rows.append(try selection.read(&$0)) }
        return rows
    }

    /// Explains what `snapshots` needs. Generated code has one for each entity that can use it.
    @available(*, unavailable, message: "write 'snapshot: true' in the entity's schema")
    public func snapshots<Model>(_ query: Query<Model>) throws -> [Never] { [] }

    /// What each generated `snapshots` calls. `read` takes the attributes at the slots, in turn.
    @_spi(V1) @inlinable
    public func _snapshots<Model, Snapshot>(
        _ query: Query<Model>, _ slots: [Int], _ read: (inout _Row) throws -> Snapshot
    )
        throws -> [Snapshot]
    {
        var snapshots: [Snapshot] = []
        try _Row.forEach(in: query._source.report.selecting(slots), of: Model.self, context: self) {
            snapshots.append(try read(&$0))
        }
        return snapshots
    }
}

extension _Report {
    @usableFromInline
    func selecting(_ slots: [Int]) -> _Report {
        changing { report in
            for slot in slots {
                let term = Term(.attribute(Path(scope: plan.scope), slot: slot))
                report.columns.add(term, identity: term)
            }
        }
    }
}
