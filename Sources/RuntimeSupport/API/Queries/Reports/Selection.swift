// The closure's result, a field or a tuple, picks the overload.
// swift-format-ignore-file: AmbiguousTrailingClosureOverload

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
        init(_ report: _Report, of source: Source, _ columns: Any, read: @escaping (inout _Row) throws -> Row) {
            (self.report, self.source, self.read) = (report.changing { $0.columns = _Columns(columns) }, source, read)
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

    /// One value of each object, with no object made for it. A value that can be nil comes out optional.
    ///
    /// ```swift
    /// let titles: [String] = try context.fetch(Book.all.select { $0.title })
    /// ```
    @inlinable @_disfavoredOverload
    public func select<Column: _Selectable>(_ column: (Fields<Model>) -> Column)
        -> Selection<Fields<Model>, Column._Selected>
    {
        Selection(report, of: fields, column(fields)) { try Column._read(from: &$0) }
    }

    /// A tuple of values of each object.
    ///
    /// ```swift
    /// let pairs: [(String, String?)] = try context.fetch(Book.all.select { ($0.title, $0.author.name) })
    /// ```
    @inlinable
    public func select<First: _Selectable, Second: _Selectable, each Other: _Selectable>(
        _ columns: (Fields<Model>) -> (First, Second, repeat each Other)
    )
        -> Selection<Fields<Model>, (First._Selected, Second._Selected, repeat (each Other)._Selected)>
    {
        Selection(report, of: fields, columns(fields)) {
            (try First._read(from: &$0), try Second._read(from: &$0), repeat try (each Other)._read(from: &$0))
        }
    }

    @usableFromInline var report: _Report { _Report(plan: plan) }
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
        try _Row.forEach(in: query.report.selecting(slots), of: Model.self, context: self) {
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
