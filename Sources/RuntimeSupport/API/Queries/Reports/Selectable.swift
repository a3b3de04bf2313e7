import SchemaStore

/// What `select` and `group` take: a field, an object or its id. It is not for apps to conform to.
public protocol _Selectable {
    /// What it gives.
    associatedtype _Selected

    /// Asks for its columns.
    func _select(into columns: inout _Columns)
    /// Reads those columns.
    static func _read(from row: inout _Row) throws -> _Selected
}

/// What a query selects, or groups by.
public struct _Columns {
    private(set) var terms: [Term] = []
    /// For each, what is the same for equal values, and sorts as they do.
    private(set) var identities: [Term] = []
    /// The columns that hold the keys of objects to load.
    private(set) var objects: [(column: Int, model: PersistentObject.Type)] = []

    init() {}

    /// Takes one `_Selectable`, or a tuple of them. Swift 6.3 crashes on code that goes through such a tuple by its pack.
    init(_ columns: Any) {
        if let only = columns as? any _Selectable {
            only._select(into: &self)
        } else {
            for child in Mirror(reflecting: columns).children {
                (child.value as? any _Selectable)?._select(into: &self)
            }
        }
    }

    mutating func add(_ term: Term, identity: Term) {
        terms.append(term)
        identities.append(identity)
    }

    mutating func add(objectAt path: Path, loading model: PersistentObject.Type?) {
        if let model { objects.append((terms.count, model)) }
        add(Term(.key(path)), identity: Term(.hidden(.arrival, of: path)))
    }
}

extension Field: _Selectable {
    /// Asks for its column.
    public func _select(into columns: inout _Columns) { columns.add(term, identity: operand.identity) }

    /// Reads that column.
    @inlinable
    public static func _read(from row: inout _Row) throws -> Value._Selected { try row._value(of: Value.self) }
}

extension StructuredField: _Selectable {
    /// Asks for its column.
    public func _select(into columns: inout _Columns) { columns.add(term, identity: Term(.normalized(term))) }

    /// Reads that column.
    public static func _read(from row: inout _Row) throws -> Value { try row._json() }
}

extension Fields: _Selectable {
    /// Asks for the object's key.
    public func _select(into columns: inout _Columns) { columns.add(objectAt: path, loading: Model.self) }

    /// Reads the object.
    public static func _read(from row: inout _Row) throws -> Model {
        unsafeDowncast(try row.object(of: Model.self), to: Model.self)
    }
}

extension Fields.Identifier: _Selectable {
    /// Asks for the object's key and its entity.
    public func _select(into columns: inout _Columns) {
        columns.add(objectAt: path, loading: nil)
        columns.add(Term(.hidden(.entity, of: path)), identity: Term(.hidden(.entity, of: path)))
    }

    /// Reads the id, which an object lacks until it is saved.
    public static func _read(from row: inout _Row) throws -> PersistentID? { try row.id(of: Model.self) }
}

extension _Optional: _Selectable where Wrapped: _Selectable {
    /// Asks for the column of what it wraps.
    public func _select(into columns: inout _Columns) { _wrapped._select(into: &columns) }

    /// Reads that column.
    public static func _read(from row: inout _Row) throws -> Wrapped._Selected? {
        row.skipsNull() ? nil : try Wrapped._read(from: &row)
    }
}
