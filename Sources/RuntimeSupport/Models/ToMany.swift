/// What all to-manys can do. A to-many is a handle on its owner, so a copy of it shows later changes too.
///
/// It holds an object at most once. A change shows at once on the inverse side. Iteration and slices are over a
/// snapshot, so it is safe to delete or move members inside a loop. `count` and `isEmpty` load no objects.
public protocol RelationshipCollection<Element>: RandomAccessCollection, CustomStringConvertible
where
    Element: PersistentObject, Index == Int, Iterator == IndexingIterator<[Element]>,
    SubSequence == ArraySlice<Element>,
    Indices == Range<Int>
{
    /// The relationship, for the runtime's own use.
    var _members: Members { get }
}

/// A to-many whose members are sorted by its `orderBy`, or else stand in the order in which they entered the store.
///
/// ```swift
/// author.books.append(book)
/// author.books.removeAll { $0.publishedYear < 1970 }
/// ```
public struct ToMany<Model: PersistentObject>: RelationshipCollection {
    /// A member.
    public typealias Element = Model

    /// The relationship, for the runtime's own use.
    public let _members: Members

    @usableFromInline
    init(_ members: Members) { _members = members }
}

extension RelationshipCollection {
    /// Always zero.
    public var startIndex: Int { 0 }
    /// The number of members.
    public var endIndex: Int { _members.count }
    /// The members, as an array prints them.
    public var description: String { snapshot.description }

    @inlinable
    var snapshot: [Element] { _members.objects() }

    /// The member at a position, or a placeholder if a delete or another writer has taken the position away.
    public subscript(position: Int) -> Element { unsafeDowncast(_members[position], to: Element.self) }

    /// The members that are now in a range of positions.
    public subscript(bounds: Range<Int>) -> ArraySlice<Element> {
        let members: [Element] = snapshot
        return members[_members.hasLost(bounds.upperBound - 1) ? bounds.clamped(to: members.indices) : bounds]
    }

    /// An iterator over the present members.
    @inlinable
    public func makeIterator() -> IndexingIterator<[Element]> { snapshot.makeIterator() }

    /// Transforms the present members, whatever `transform` does to the relationship.
    @inlinable
    public func map<Result>(_ transform: (Element) throws -> Result) rethrows -> [Result] {
        try snapshot.map(transform)
    }

    /// The present members, last first.
    public func reversed() -> [Element] { snapshot.reversed() }

    /// Whether the object is a member. It loads no objects.
    public func contains(_ member: Element) -> Bool { _members.contains(member) }

    /// The position of a member. It loads no objects.
    public func firstIndex(of member: Element) -> Int? { _members.offset(of: member) }

    /// Adds an object unless it is a member. It takes constant time and loads nothing.
    @inlinable
    public func append(_ member: Element) { _members.append(member) }

    /// Adds each of the objects that is not a member.
    public func append(contentsOf members: some Sequence<Element>) {
        for member in members { append(member) }
    }

    /// Unlinks a member, without deleting it. It does nothing to an object that is not one.
    public func remove(_ member: Element) { _members.remove(member) }

    /// Unlinks all the members.
    public func removeAll() { _members.replaceAll(with: []) }

    /// Unlinks the members that pass a test.
    public func removeAll(where shouldRemove: (Element) throws -> Bool) rethrows {
        if _members.refusesEdit() { return }
        for member in try snapshot.filter(shouldRemove) { remove(member) }
    }

    /// Makes these the only members. An ordered to-many takes their order too.
    public func replaceAll(with members: some Sequence<Element>) { _members.replaceAll(with: Array(members)) }
}
