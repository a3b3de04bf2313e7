// What lets code that was written for arrays compile. The overloads that give a to-many are chosen only where one is needed.
extension RelationshipCollection {
    /// The members that pass a test, to assign.
    ///
    /// ```swift
    /// author.books = author.books.filter { $0.publishedYear > 1980 }
    /// ```
    @_disfavoredOverload
    public func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Self {
        Self(try Array(self).filter(isIncluded))
    }

    /// The members in another order, to assign.
    @_disfavoredOverload
    public func sorted(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> Self {
        Self(try Array(self).sorted(by: areInIncreasingOrder))
    }

    /// The members and then some more, to assign.
    @_disfavoredOverload
    public static func + (list: Self, others: some Sequence<Element>) -> Self { Self(Array(list) + Array(others)) }

    /// Some objects and then the members, to assign.
    @_disfavoredOverload
    public static func + (others: [Element], list: Self) -> Self { Self(others + Array(list)) }

    /// Whether the members are those of an array, in its order.
    @_disfavoredOverload
    public static func == (list: Self, array: [Element]) -> Bool { list.elementsEqual(array, by: ===) }

    /// Unlinks the member that the last position names, if there is one.
    @discardableResult
    public mutating func popLast() -> Element? { _members.positionCount == 0 ? nil : removeLast() }

    /// Unlinks the members that a range of positions names.
    public mutating func removeSubrange(_ positions: Range<Int>) { remove(atOffsets: positions) }

    /// Unlinks this many members from the start.
    public mutating func removeFirst(_ number: Int) { removeSubrange(0..<number) }

    /// Unlinks this many members from the end.
    public mutating func removeLast(_ number: Int) {
        let end: Int = _members.positionCount
        removeSubrange(end - number..<end)
    }
}

extension OrderedToMany {
    /// Puts the members in a random order.
    public mutating func shuffle() { replaceAll(with: Array(self).shuffled()) }
}
