import SchemaStore

/// An object in a query: the `$0` of a closure, or the destination of a required to-one. Generated code gives it a member for
/// each stored property, and for nothing else, so a query that compiles can run.
public struct Fields<Model: PersistentObject>: _QueryField {
    let path: Path

    var key: Term { Term(.key(path)) }

    /// The object behind an optional to-one.
    public var _chained: _Optional<Self> { _Optional(_wrapped: self) }
}

/// An object in a query, which may be optional. It is not for apps to conform to.
public protocol _ObjectField: RelationshipField {
    /// The object.
    var _fields: Fields<Model> { get }
}

extension Fields: _ObjectField {
    /// The object.
    public var _fields: Self { self }
}

extension _Optional: RelationshipField, _ObjectField where Wrapped: _ObjectField {
    /// The object.
    public var _fields: Fields<Wrapped.Model> { _wrapped._fields }
    /// The path, for the runtime's own use.
    public var _path: RelationshipPath<Wrapped.Model> { _wrapped._path }
}

// The operators are not on the protocol, or the compiler would blame it for each mistake in any comparison.
extension Fields {
    /// Whether this is the given object.
    public static func == (fields: Fields, model: Model?) -> Condition {
        Condition(.compare(fields.key, .equal, Term(model.map(Term.Kind.object) ?? .value(.null))))
    }

    /// Whether this is not the given object.
    public static func != (fields: Fields, model: Model?) -> Condition { !(fields == model) }

    /// Whether two paths lead to the same object.
    public static func == <Other: _ObjectField>(left: Fields, right: Other) -> Condition where Other.Model == Model {
        Condition(.compare(left.key, .equal, right._fields.key))
    }

    /// Whether two paths lead to different objects.
    public static func != <Other: _ObjectField>(left: Fields, right: Other) -> Condition where Other.Model == Model {
        !(left == right)
    }
}

extension _Optional {
    /// Whether this is the given object. A to-one with no destination equals nil.
    public static func == <Model>(toOne: Self, model: Model?) -> Condition where Wrapped == Fields<Model> {
        toOne._fields == model
    }

    /// Whether this is not the given object.
    public static func != <Model>(toOne: Self, model: Model?) -> Condition where Wrapped == Fields<Model> {
        toOne._fields != model
    }

    /// Whether two paths lead to the same object, or both to none.
    public static func == <Other: _ObjectField>(left: Self, right: Other) -> Condition
    where Wrapped == Fields<Other.Model> {
        left._fields == right
    }

    /// Whether two paths lead to different objects.
    public static func != <Other: _ObjectField>(left: Self, right: Other) -> Condition
    where Wrapped == Fields<Other.Model> {
        left._fields != right
    }
}

extension _ObjectField {
    /// Whether this is one of the given objects.
    public func isIn(_ models: some Sequence<Model>) -> Condition {
        Condition(.isIn(_fields.key, models.map(Term.Kind.object)))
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
    /// A String attribute that has `ignoring`.
    public func _field<Value>(_ slot: Int, ignoring differences: String.Differences) -> Field<Value> {
        Field(Term(.attribute(path, slot: slot)), folding: differences.folding)
    }
    /// An attribute that is stored as JSON.
    public func _structured<Value>(_ slot: Int) -> StructuredField<Value> {
        StructuredField(term: Term(.attribute(path, slot: slot)))
    }
    /// An optional one.
    public func _optionalStructured<Value>(_ slot: Int) -> _Optional<StructuredField<Value>> {
        _structured(slot)._chained
    }
    /// A to-one.
    public func _toOne<Other>(_ slot: Int) -> Fields<Other> { Fields<Other>(path: path.appending(slot)) }
    /// An optional one.
    public func _optionalToOne<Other>(_ slot: Int) -> _Optional<Fields<Other>> { _toOne(slot)._chained }
    /// A to-many.
    public func _toMany<Other>(_ slot: Int) -> ToManyField<Other> { ToManyField(path: path, slot: slot) }
}
