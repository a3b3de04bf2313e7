import SchemaStore

/// An object in a query: the `$0` of a closure, or the destination of a to-one. Generated code gives it a member for
/// each stored property, and for nothing else, so a query that compiles can run.
public struct Fields<Model: PersistentObject> {
    let path: Path

    var key: Term { Term(.key(path)) }

    /// Whether this is the given object. A to-one with no destination equals nil.
    public static func == (fields: Fields, model: Model?) -> Condition {
        Condition(.compare(fields.key, .equal, Term(model.map(Term.Kind.object) ?? .value(.null))))
    }

    /// Whether this is not the given object.
    public static func != (fields: Fields, model: Model?) -> Condition { !(fields == model) }

    /// Whether two paths lead to the same object.
    public static func == (left: Fields, right: Fields) -> Condition {
        Condition(.compare(left.key, .equal, right.key))
    }

    /// Whether two paths lead to different objects.
    public static func != (left: Fields, right: Fields) -> Condition { !(left == right) }

    /// Whether this is one of the given objects.
    public func isIn(_ models: some Sequence<Model>) -> Condition {
        Condition(.isIn(key, models.map(Term.Kind.object)))
    }
}

extension Term.Kind {
    /// An object of another context stands for its row. One that is not saved matches nothing but itself.
    static func object(_ object: PersistentObject) -> Term.Kind { .row(ObjectReference(object: object)) }
}

private struct ObjectReference: RowReference {
    let object: PersistentObject

    var entityName: String { object.node.entity.name }
    var store: String? { object.graph?.database?.store.identity }
    var identity: String { String(UInt(bitPattern: ObjectIdentifier(object))) }

    func key(in _: SchemaMapping) -> Int64 { object.node.key }
}

@_spi(V1)
extension Fields {
    /// `Model` itself, under a name that no attribute can hide.
    public var _modelType: Model.Type { Model.self }
    /// A scalar or enum attribute.
    public func _field<Value>(_ slot: Int) -> Field<Value> { Field(.attribute(path, slot: slot)) }
    /// An attribute that is stored as JSON.
    public func _structured<Value>(_ slot: Int) -> StructuredField<Value> {
        StructuredField(term: Term(.attribute(path, slot: slot)))
    }
    /// A to-one.
    public func _toOne<Other>(_ slot: Int) -> Fields<Other> { Fields<Other>(path: path.appending(slot)) }
    /// A to-many.
    public func _toMany<Other>(_ slot: Int) -> ToManyField<Other> { ToManyField(path: path, slot: slot) }
}

/// A to-many in a query. Where a to-one on the way to it is nil, it has no members.
@dynamicMemberLookup
public struct ToManyField<Model: PersistentObject> {
    let path: Path
    let slot: Int

    /// The number of members.
    public var count: Field<Int> { Field(.count(path, slot: slot, scope: nextSerialNumber(), nil)) }

    /// Whether there are no members.
    public var isEmpty: Condition { !Condition(.exists(path, slot: slot, scope: nextSerialNumber(), nil)) }

    /// The number of members that pass a test.
    ///
    /// ```swift
    /// let authors = Author.where { $0.books.count { $0.format == .ebook } >= 2 }
    /// ```
    public func count(where test: (Fields<Model>) -> Condition) -> Field<Int> {
        let member: Fields<Model> = Fields(path: Path(scope: nextSerialNumber()))
        return Field(.count(path, slot: slot, scope: member.path.scope, test(member).term))
    }

    /// Whether some member passes a test.
    ///
    /// ```swift
    /// let active = Author.where { $0.books.any { $0.publishedYear > 2020 } }
    /// ```
    public func any(_ test: (Fields<Model>) -> Condition) -> Condition {
        let member: Fields<Model> = Fields(path: Path(scope: nextSerialNumber()))
        return Condition(.exists(path, slot: slot, scope: member.path.scope, test(member).term))
    }

    /// Whether every member passes a test, as is so when there are none.
    public func all(_ test: (Fields<Model>) -> Condition) -> Condition { !any { !test($0) } }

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
