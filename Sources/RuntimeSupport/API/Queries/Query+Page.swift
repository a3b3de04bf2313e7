extension Query {
    /// Some of a query's objects, and where the next ones start.
    public struct Page {
        /// The objects, in the query's order.
        public let items: [Model]
        /// The cursor to pass for the next page, or nil if this is the last. It is safe in a URL as it stands.
        public let next: String?
    }
}

extension ModelContext {
    /// The objects that follow a cursor in a query's order, or the first ones if the cursor is nil.
    ///
    /// ```swift
    /// let first = try context.page(Book.order(by: \.title), size: 50)
    /// if let cursor = first.next { print(try context.page(Book.order(by: \.title), after: cursor, size: 50).items) }
    /// ```
    ///
    /// A late page costs what the first does. Whatever others write meanwhile, an object that does not change is neither
    /// repeated nor skipped. A cursor serves in any context and any process, but it is not secret: it holds the last object's
    /// sort keys.
    ///
    /// - Throws: What `fetch(_:)` throws, and `invalidQuery` if the cursor is damaged or is another query's, if the query has
    ///   a limit or an offset, or if the size is below 1.
    public func page<Model>(_ query: Query<Model>, after cursor: String? = nil, size: Int) throws -> Query<Model>.Page {
        let pager = try Pager(query.plan, of: graph.mapping.entity(of: Model.self), in: self)
        let (objects, next): ([PersistentObject], String?) = try pager.page(after: cursor, size: size)
        return Query<Model>.Page(items: objects.map { unsafeDowncast($0, to: Model.self) }, next: next)
    }
}
