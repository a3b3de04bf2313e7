// The closure's result picks the overload. One with a parameter pack could serve for all, but Swift 6.3 then rejects ordinary
// uses of the rows, such as `context.fetch(….select { … }).first?.0`.
// swift-format-ignore-file: AmbiguousTrailingClosureOverload

/// What has `select`: a query, or its groups. It is not for apps to conform to.
public protocol _SelectionSource {
    /// The query's model.
    associatedtype _Model: PersistentObject
    /// What `$0` is.
    associatedtype _Fields

    /// The query so far, and `$0`.
    var _source: (report: _Report, fields: _Fields) { get }
}

extension _SelectionSource {
    /// One value of each object or group, with no object made for it. A value that can be nil comes out optional.
    ///
    /// ```swift
    /// let titles: [String] = try context.fetch(Book.all.select { $0.title })
    /// ```
    @_alwaysEmitIntoClient
    public func select<A: _Selectable>(_ value: (_Fields) -> A) -> Query<_Model>.Selection<_Fields, A._Selected> {
        .init(_source, value) { try A._read(from: &$0) }
    }

    /// Two values of each.
    ///
    /// ```swift
    /// let pairs: [(String, String?)] = try context.fetch(Book.all.select { ($0.title, $0.author.name) })
    /// ```
    @_alwaysEmitIntoClient @_disfavoredOverload
    public func select<A: _Selectable, B: _Selectable>(_ values: (_Fields) -> (A, B))
        -> Query<_Model>.Selection<_Fields, (A._Selected, B._Selected)>
    {
        .init(_source, values) { try (A._read(from: &$0), B._read(from: &$0)) }
    }

    /// Three values of each.
    @_alwaysEmitIntoClient @_disfavoredOverload
    public func select<A: _Selectable, B: _Selectable, C: _Selectable>(_ values: (_Fields) -> (A, B, C))
        -> Query<_Model>.Selection<_Fields, (A._Selected, B._Selected, C._Selected)>
    {
        .init(_source, values) { try (A._read(from: &$0), B._read(from: &$0), C._read(from: &$0)) }
    }

    /// Four values of each.
    @_alwaysEmitIntoClient @_disfavoredOverload
    public func select<A: _Selectable, B: _Selectable, C: _Selectable, D: _Selectable>(
        _ values: (_Fields) -> (A, B, C, D)
    ) -> Query<_Model>.Selection<_Fields, (A._Selected, B._Selected, C._Selected, D._Selected)> {
        .init(_source, values) { try (A._read(from: &$0), B._read(from: &$0), C._read(from: &$0), D._read(from: &$0)) }
    }

    /// Five values of each.
    @_alwaysEmitIntoClient @_disfavoredOverload
    public func select<A: _Selectable, B: _Selectable, C: _Selectable, D: _Selectable, E: _Selectable>(
        _ values: (_Fields) -> (A, B, C, D, E)
    ) -> Query<_Model>.Selection<_Fields, (A._Selected, B._Selected, C._Selected, D._Selected, E._Selected)> {
        .init(_source, values) {
            try (A._read(from: &$0), B._read(from: &$0), C._read(from: &$0), D._read(from: &$0), E._read(from: &$0))
        }
    }

    /// Six values of each.
    @_alwaysEmitIntoClient @_disfavoredOverload
    public func select<A: _Selectable, B: _Selectable, C: _Selectable, D: _Selectable, E: _Selectable, F: _Selectable>(
        _ values: (_Fields) -> (A, B, C, D, E, F)
    )
        -> Query<_Model>.Selection<
            _Fields, (A._Selected, B._Selected, C._Selected, D._Selected, E._Selected, F._Selected)
        >
    {
        .init(_source, values) {
            try (
                A._read(from: &$0), B._read(from: &$0), C._read(from: &$0), D._read(from: &$0), E._read(from: &$0),
                F._read(from: &$0)
            )
        }
    }

    // Swift 6.3 crashes if it has to compile this one in the app.
    /// More values of each.
    @_disfavoredOverload
    public func select<
        A: _Selectable, B: _Selectable, C: _Selectable, D: _Selectable, E: _Selectable, F: _Selectable, G: _Selectable,
        each Other: _Selectable
    >(_ values: (_Fields) -> (A, B, C, D, E, F, G, repeat each Other))
        -> Query<_Model>.Selection<
            _Fields,
            (
                A._Selected, B._Selected, C._Selected, D._Selected, E._Selected, F._Selected, G._Selected,
                repeat (each Other)._Selected
            )
        >
    {
        .init(_source, values) {
            try (
                A._read(from: &$0), B._read(from: &$0), C._read(from: &$0), D._read(from: &$0), E._read(from: &$0),
                F._read(from: &$0), G._read(from: &$0), repeat (each Other)._read(from: &$0)
            )
        }
    }
}
