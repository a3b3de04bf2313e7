import SchemaStore

/// A to-many in a query. Where a to-one on the way to it is nil, it has no members.
@dynamicMemberLookup
public struct ToManyField<Model: PersistentObject>: _QueryField {
    let path: Path
    let slot: Int

    /// Behind an optional to-one it is the same.
    public var _chained: Self { self }

    /// The number of members.
    public var count: Field<Int> { Field(.count(path, slot: slot, scope: nextSerialNumber(), nil)) }

    /// Whether there are no members.
    public var isEmpty: Condition { !Condition(.exists(path, slot: slot, scope: nextSerialNumber(), nil)) }

    /// The number of members that pass a test.
    ///
    /// ```swift
    /// let authors = Author.where { $0.books.count { $0.format == .ebook } >= 2 }
    /// ```
    public func count(@_Conditions where test: (Fields<Model>) -> any _Test) -> Field<Int> {
        let member: Fields<Model> = Fields(path: Path(scope: nextSerialNumber()))
        return Field(.count(path, slot: slot, scope: member.path.scope, test(member)._condition.term))
    }

    /// Whether some member passes a test.
    ///
    /// ```swift
    /// let active = Author.where { $0.books.any { $0.publishedYear > 2020 } }
    /// ```
    public func any(@_Conditions _ test: (Fields<Model>) -> any _Test) -> Condition {
        let member: Fields<Model> = Fields(path: Path(scope: nextSerialNumber()))
        return Condition(.exists(path, slot: slot, scope: member.path.scope, test(member)._condition.term))
    }

    /// Whether every member passes a test, as is so when there are none.
    public func all(@_Conditions _ test: (Fields<Model>) -> any _Test) -> Condition { !any { !test($0)._condition } }

    /// Whether the object is a member.
    public func contains(_ model: Model) -> Condition { any { $0 == model } }

    /// A relationship of the members, for `prefetch`.
    public subscript<Next: RelationshipField>(dynamicMember member: KeyPath<Fields<Model>, Next>) -> RelationshipPath<
        Next.Model
    > {
        _path[dynamicMember: member]
    }
}

/// A way through relationships that has passed a to-many, such as `\.books.chapters`. It can only be prefetched.
@dynamicMemberLookup
public struct RelationshipPath<Model: PersistentObject> {
    let slots: [Int]

    /// One relationship further.
    public subscript<Next: RelationshipField>(dynamicMember member: KeyPath<Fields<Model>, Next>) -> RelationshipPath<
        Next.Model
    > {
        Fields<Model>(path: Path(scope: 0, slots: slots))[keyPath: member]._path
    }
}

/// What `prefetch` takes: a to-one, a to-many, or a path of them.
public protocol RelationshipField {
    /// The model at the end of the path.
    associatedtype Model: PersistentObject
    /// The path, for the runtime's own use.
    var _path: RelationshipPath<Model> { get }
}

extension Fields: RelationshipField {
    /// The path, for the runtime's own use.
    public var _path: RelationshipPath<Model> { RelationshipPath(slots: path.slots) }
}

extension ToManyField: RelationshipField {
    /// The path, for the runtime's own use.
    public var _path: RelationshipPath<Model> { RelationshipPath(slots: path.slots + [slot]) }
}

extension RelationshipPath: RelationshipField {
    /// The path, for the runtime's own use.
    public var _path: RelationshipPath<Model> { self }
}
