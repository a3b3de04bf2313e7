@_exported import UndoSupport

/// The list behind one `@Fetch`. SwiftUI makes the view, and so its query, again at each update, and keeps this.
package final class FetchState<Model: PersistentObject> {
    private var current: (query: Query<Model>, context: ModelContext, results: Results<Model>)?

    package init() {}

    /// The same list for as long as the view asks for an equal query in the same context.
    ///
    /// Another query gets a new list. Setting the query of the old one would notify observers in the middle of an update.
    package func results(for query: Query<Model>, in context: ModelContext) -> Results<Model> {
        if let current, current.context === context, current.query == query { return current.results }
        let results: Results<Model> = context.results(query)
        current = (query, context, results)
        return results
    }
}
