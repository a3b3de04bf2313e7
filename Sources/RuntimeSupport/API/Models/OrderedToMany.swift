/// A to-many with `ordered: true`, whose order is the app's to set and is saved.
///
/// ```swift
/// book.chapters.insert(BookChapter(title: "Preface", book: book), at: 0)
/// book.chapters.move(from: 0, to: 2)
/// ```
///
/// As with an array, a position that is out of range is a programming error, unless the list had it before it
/// shrank. Then a move from it does nothing, and an object that is moved or inserted there goes to the end.
public struct OrderedToMany<Model: PersistentObject>: RelationshipCollection {
    /// A member.
    public typealias Element = Model

    /// The value, for the runtime's own use.
    public var _members: Members

    /// Wraps a value, for the runtime's own use.
    @inlinable
    public init(_members: Members) { self._members = _members }

    /// Puts an object at a position. If it is a member already it moves there, or to the end if that is nearer.
    public mutating func insert(_ member: Element, at position: Int) { _members.apply(.insert([member], at: position)) }

    /// Puts objects at a position, in their order.
    public mutating func insert(contentsOf members: some Sequence<Element>, at position: Int) {
        _members.apply(.insert(members.erased(), at: position))
    }

    /// Moves one member, so that it ends up at `destination`.
    ///
    /// ```swift
    /// book.chapters.move(from: 0, to: 2)   // ABCD becomes BCAD
    /// ```
    public mutating func move(from source: Int, to destination: Int) {
        _members.apply(.reorder(.move(from: source, to: destination)))
    }

    /// Moves members to just before the one that is now at `destination`, as SwiftUI's `onMove` asks.
    ///
    /// ```swift
    /// book.chapters.move(fromOffsets: [0], toOffset: 2)   // ABCD becomes BACD
    /// ```
    public mutating func move(fromOffsets source: some Sequence<Int>, toOffset destination: Int) {
        _members.apply(.reorder(.gather(Set(source), before: destination)))
    }

    /// Exchanges the members at two positions.
    public mutating func swapAt(_ first: Int, _ second: Int) { _members.apply(.reorder(.swap(first, second))) }

    /// Sorts the members once. Equal ones keep their order.
    public mutating func sort(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows {
        replaceAll(with: try _members.objects(as: Element.self).sorted(by: areInIncreasingOrder))
    }

    /// Reverses the order.
    public mutating func reverse() { _members.apply(.reorder(.reverse)) }
}
