/// The objects that match a query, kept up to date with the context's edits and with every save to the store.
///
/// It is observable, and runs its query again only when it is read after a change to something that the query names.
/// It belongs to its context's actor. In SwiftUI, use `@Fetch`, or give `ForEach` an `Array` of it.
///
/// ```swift
/// let books = container.mainContext.results(Book.order(by: \.title))
/// container.mainContext.insert(Book(title: "Tehanu", publishedYear: 1990))
/// print(books.map(\.title))   // includes Tehanu
/// ```
///
/// A position names the object that stood there when the app last counted or iterated the list, so
/// `for offset in offsets { try context.delete(books[offset]) }` deletes the chosen ones.
public final class Results<Element: PersistentObject>: RandomAccessCollection, Observable {
    private let live: LiveQuery
    private var lastRead: ReadSequence = ReadSequence()

    fileprivate init(_ live: LiveQuery) { self.live = live }

    /// The query that the list follows. It is observable, and setting an equal one does nothing.
    ///
    /// ```swift
    /// let books = container.mainContext.results(Book.all)
    /// books.query = Book.where { $0.title.contains("sea", ignoringCase: true) }
    /// ```
    public var query: Query<Element> {
        get { Query(plan: live.plan) }
        set { live.plan = newValue.plan }
    }

    /// Why the last run of the query failed. The list then keeps what it had.
    public var error: PersistenceError? {
        _ = presentCount
        return live.failure
    }

    /// Always zero.
    public var startIndex: Int { 0 }
    /// The number of objects.
    public var endIndex: Int { live.keys(followingOthers: lastRead.begins(with: .bounds)).count }
    /// The number of objects.
    public var count: Int { live.keys(followingOthers: lastRead.begins(with: .count)).count }
    /// Whether there are no objects.
    public var isEmpty: Bool { live.keys(followingOthers: lastRead.begins(with: .emptiness)).isEmpty }

    /// The object that stood at a position when the list was last counted or iterated. It may have been deleted since.
    ///
    /// A position that the list once had, and no longer has, gives a placeholder.
    public subscript(position: Int) -> Element { unsafeDowncast(live.member(at: position), to: Element.self) }

    /// The objects that are now in a range of positions.
    public subscript(bounds: Range<Int>) -> ArraySlice<Element> {
        let (start, members): (Int, [PersistentObject]) = live.members(
            in: bounds, followingOthers: lastRead.begins(with: .slice))
        return ArraySlice(members, from: start)
    }

    /// An iterator over the present objects, whatever the loop then does to them.
    public func makeIterator() -> IndexingIterator<[Element]> { members(after: .iteration).makeIterator() }

    /// The first of the present objects.
    public var first: Element? { member(atEnd: false) }
    /// The last of the present objects.
    public var last: Element? { member(atEnd: true) }

    /// Transforms the present objects.
    public func map<Result>(_ transform: (Element) throws -> Result) rethrows -> [Result] {
        try members(after: .whole).map(transform)
    }

    /// The present objects, last first.
    public func reversed() -> [Element] { members(after: .whole).reversed() }

    /// The present position of an object.
    public func firstIndex(of member: Element) -> Int? { firstIndex { $0 === member } }

    /// The present position of the first object that passes a test.
    public func firstIndex(where test: (Element) throws -> Bool) rethrows -> Int? {
        let position: Int? = try members(after: .whole).firstIndex(where: test)
        live.noteFound(position)
        return position
    }

    /// The last object that passes a test.
    public func last(where test: (Element) throws -> Bool) rethrows -> Element? { try reversed().first(where: test) }

    private var presentCount: Int { live.keys(followingOthers: lastRead.begins(with: .whole)).count }

    private func members(after read: ReadSequence.Read) -> [Element] {
        live.members(followingOthers: lastRead.begins(with: read)).map { unsafeDowncast($0, to: Element.self) }
    }

    private func member(atEnd isLast: Bool) -> Element? {
        _ = lastRead.begins(with: .whole)
        return live.member(atEnd: isLast).map { unsafeDowncast($0, to: Element.self) }
    }
}

// Every generated model is Identifiable, so an app's own code gets these, and generic algorithms get the ones above.
extension Results where Element: Identifiable {
    /// The number of objects.
    public var count: Int { presentCount }
    /// Whether there are no objects.
    public var isEmpty: Bool { presentCount == 0 }
    /// The positions of the present objects.
    public var indices: Range<Int> { 0..<presentCount }
}

extension ModelContext {
    /// A list that follows a query, through this context's edits and every save to the store.
    ///
    /// ```swift
    /// let ebooks = context.results(Book.where { $0.format == .ebook }.order(by: \.title))
    /// if let error = ebooks.error { print(error) }
    /// ```
    ///
    /// It does not throw. If the query fails, the list's `error` says why.
    public func results<Model>(_ query: Query<Model>) -> Results<Model> {
        Results(LiveQuery(Model.self, query.plan, in: graph))
    }
}
