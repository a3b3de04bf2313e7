#if canImport(SwiftUI)
import SwiftUI
import UndoSupport

/// The objects that match a query in the environment's `modelContext`. The view updates when they change.
///
/// ```swift
/// struct BookList: View {
///     @Fetch(Book.order(by: \.title)) private var books: [Book]
///
///     var body: some View {
///         List { ForEach(books) { Text($0.title) } }
///     }
/// }
/// ```
///
/// To follow a search field, make the query in the view's initialiser. An equal query does not run again.
@MainActor
@propertyWrapper
public struct Fetch<Model: PersistentObject>: @preconcurrency DynamicProperty {
    @Environment(\.modelContext) private var context: ModelContext
    @Environment(\.undoManager) private var undoManager: UndoManager?
    @State private var state: FetchState<Model> = FetchState()
    private let query: Query<Model>
    private var results: Results<Model>?
    /// `ForEach` needs a value. It does not observe its collection, and it compares the old one with the new.
    private var objects: [Model] = []

    /// Follows a query.
    public init(_ query: Query<Model>) { self.query = query }

    /// The objects as the view shows them. An edit changes them at the view's next update, and not before, so
    /// `for offset in offsets { try context.delete(books[offset]) }` deletes the chosen ones.
    public var wrappedValue: [Model] {
        // SwiftUI promises to observe what a body reads, and makes no such promise for `update()`.
        _ = results?.isEmpty
        return objects
    }

    /// The wrapper itself, as in `$books.error`.
    public var projectedValue: Fetch<Model> { self }

    /// Why the last run of the query failed. It is observable.
    public var error: PersistenceError? { results?.error }

    /// Takes the present objects. SwiftUI calls it before the view's body.
    public mutating func update() {
        // Only a view can see its window's undo manager, so a container that was given to a scene is connected here.
        UndoBridge.connect(context, to: undoManager)
        let present: Results<Model> = state.results(for: query, in: context)
        results = present
        objects = present.map { $0 }
    }
}

extension UndoManager: UndoRegistry {
    package func registerAction(_ action: @escaping @MainActor () -> Void) {
        // A step ends after its event. With `groupsByEvent` off no group is open then, and registering would raise.
        beginUndoGrouping()
        registerUndo(withTarget: self) { _ in action() }
        endUndoGrouping()
    }
}
#endif
