/// What all to-manys can do. A to-many is a value, as an array is: a copy keeps the members that it had, and changing
/// a copy leaves the model alone.
///
/// ```swift
/// author.books.append(book)      // edits the model, and book.author with it
/// var draft = author.books
/// draft.remove(at: 0)            // edits only the draft
/// author.books = draft           // edits only what differs
/// ```
///
/// It holds an object at most once. A position names the member that stood there when the app last counted or iterated
/// the list, so `for offset in offsets { try context.delete(author.books[offset]) }` deletes the chosen members.
public protocol RelationshipCollection<Element>: RandomAccessCollection, Equatable, ExpressibleByArrayLiteral,
    CustomStringConvertible
where
    Element: PersistentObject, Index == Int, Iterator == IndexingIterator<[Element]>,
    SubSequence == ArraySlice<Element>,
    Indices == Range<Int>, ArrayLiteralElement == Element
{
    /// The value, for the runtime's own use.
    var _members: Members { get set }
    /// Wraps a value, for the runtime's own use.
    init(_members: Members)
}

/// A to-many whose members are sorted by its `orderBy`, or else are in the order in which they were added to the store.
/// A copy that is changed keeps the order that it is given.
///
/// ```swift
/// author.books.append(book)
/// author.books.removeAll { $0.publishedYear < 1970 }
/// ```
public struct ToMany<Model: PersistentObject>: RelationshipCollection {
    /// A member.
    public typealias Element = Model

    /// The value, for the runtime's own use.
    public var _members: Members

    /// Wraps a value, for the runtime's own use.
    @inlinable
    public init(_members: Members) { self._members = _members }
}

// MARK: Reading

extension RelationshipCollection {
    /// A list of some objects, to assign to a model.
    ///
    /// ```swift
    /// author.books = .init(try context.fetch(Book.where { $0.author == nil }))
    /// ```
    public init(_ members: some Sequence<Element>) { self.init(_members: Members(members.erased())) }

    /// A list of some objects.
    public init(arrayLiteral members: Element...) { self.init(members) }

    /// Whether the two have the same members in the same order.
    public static func == (left: Self, right: Self) -> Bool { left._members.isEqual(to: right._members) }

    /// Always zero.
    public var startIndex: Int { 0 }
    /// The number of members. It loads no objects.
    public var endIndex: Int { _members.count }
    /// The number of members. It loads no objects.
    public var count: Int { _members.count }
    /// The first of the present members.
    public var first: Element? { _members.member(atEnd: false).map { unsafeDowncast($0, to: Element.self) } }
    /// The last of the present members.
    public var last: Element? { _members.member(atEnd: true).map { unsafeDowncast($0, to: Element.self) } }
    /// The members, as an array prints them.
    public var description: String { _members.snapshot().description }

    /// The member that stood at a position when the list was last counted or iterated. It may have been deleted since.
    ///
    /// A position that the list once had, and no longer has, gives a placeholder.
    public subscript(position: Int) -> Element { unsafeDowncast(_members.member(at: position), to: Element.self) }

    /// The members that are now in a range of positions.
    public subscript(bounds: Range<Int>) -> ArraySlice<Element> { _members.slice(bounds) }

    /// An iterator over the present members, whatever the loop then does to the relationship.
    @inlinable
    public func makeIterator() -> IndexingIterator<[Element]> { _members.objects().makeIterator() }

    /// Transforms the present members.
    @inlinable
    public func map<Result>(_ transform: (Element) throws -> Result) rethrows -> [Result] {
        try _members.objects(as: Element.self).map(transform)
    }

    /// The present members, last first.
    public func reversed() -> [Element] { _members.objects(as: Element.self).reversed() }

    /// Whether the object is a member. It loads no objects.
    public func contains(_ member: Element) -> Bool { _members.contains(member) }

    /// The present position of a member. Unless the list is sorted, it loads no objects.
    public func firstIndex(of member: Element) -> Int? { _members.position(of: member) }

    /// The present position of the first member that passes a test.
    public func firstIndex(where test: (Element) throws -> Bool) rethrows -> Int? {
        _members.found(try _members.objects(as: Element.self).firstIndex(where: test))
    }

    /// The last member that passes a test.
    public func last(where test: (Element) throws -> Bool) rethrows -> Element? { try reversed().first(where: test) }
}

// MARK: Changing

extension RelationshipCollection {
    /// Adds an object unless it is a member. It takes constant time and loads nothing.
    @inlinable
    public mutating func append(_ member: Element) { _members.append(member) }

    /// Adds each of the objects that is not a member.
    public mutating func append(contentsOf members: some Sequence<Element>) {
        _members.apply(.insert(members.erased(), at: nil))
    }

    /// Adds each of the objects that is not a member.
    public static func += (list: inout Self, members: some Sequence<Element>) { list.append(contentsOf: members) }

    /// Unlinks a member, without deleting it. It does nothing to an object that is not one.
    ///
    /// ```swift
    /// author.books.remove(book)   // book.author is now nil
    /// try context.delete(book)    // this is what deletes it
    /// ```
    public mutating func remove(_ member: Element) { _members.apply(.remove([member])) }

    /// Unlinks the member that a position names. If that has been deleted, no other is unlinked in its place.
    @discardableResult
    public mutating func remove(at position: Int) -> Element {
        unsafeDowncast(_members.remove(at: position), to: Element.self)
    }

    /// Unlinks the members that some positions name, as SwiftUI's `onDelete` gives them.
    ///
    /// ```swift
    /// author.books.remove(atOffsets: [0, 2])
    /// ```
    public mutating func remove(atOffsets offsets: some Sequence<Int>) {
        _members.apply(.remove(offsets.map { _members.memberToRemove(at: $0) }))
    }

    /// Unlinks the member that the first position names.
    @discardableResult
    public mutating func removeFirst() -> Element { remove(at: 0) }

    /// Unlinks the member that the last position names.
    @discardableResult
    public mutating func removeLast() -> Element { unsafeDowncast(_members.remove(at: nil), to: Element.self) }

    /// Unlinks all the members.
    public mutating func removeAll() { _members.replaceAll(with: []) }

    /// Unlinks the members that pass a test.
    public mutating func removeAll(where shouldRemove: (Element) throws -> Bool) rethrows {
        _members.apply(.remove(try _members.objects(as: Element.self).filter(shouldRemove).erased()))
    }

    /// Makes these the only members. An ordered to-many takes their order too.
    public mutating func replaceAll(with members: some Sequence<Element>) {
        _members.replaceAll(with: members.erased())
    }
}

extension Sequence where Element: PersistentObject {
    func erased() -> [PersistentObject] { map { $0 } }
}
