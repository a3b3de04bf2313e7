extension Fields {
    /// The `persistentID` of an object in a query. It is nil for a to-one with no destination.
    public struct Identifier: _QueryField {
        let path: Path

        private var key: Term { Term(.key(path)) }

        /// Behind an optional to-one it is the same.
        public var _chained: Self { self }

        /// Whether the object has the id. An id of another model matches nothing.
        public static func == (field: Identifier, id: PersistentID?) -> Condition {
            Condition(.compare(field.key, .equal, Term(id.map(row) ?? .value(.null))))
        }

        /// Whether the object lacks the id.
        public static func != (field: Identifier, id: PersistentID?) -> Condition { !(field == id) }

        /// Whether the object has one of the ids.
        public func isIn(_ ids: some Sequence<PersistentID>) -> Condition {
            Condition(.isIn(key, ids.map(Identifier.row)))
        }

        private static func row(_ id: PersistentID) -> Term.Kind { .row(IDReference(id: id, model: Model.self)) }
    }

    /// The object's id, to compare without loading the object that has it.
    ///
    /// ```swift
    /// let id = author.persistentID
    /// let hers = Book.where { $0.author.persistentID == id }
    /// ```
    public var persistentID: Identifier { Identifier(path: path) }
}

private struct IDReference: RowReference {
    let id: PersistentID
    let model: PersistentObject.Type

    var entityName: String { id.entity }
    var store: String? { id.store }
    var identity: String { id.text }

    func key(in mapping: SchemaMapping) -> Int64 {
        // Imported tables can share keys. A name that the schema lacks is a former one.
        let isElsewhere: Bool? = try? mapping.entity(named: id.entity).map {
            try $0.table !== mapping.entity(of: model).table
        }
        return id.key.isRowKey && isElsewhere != true ? id.key : -1
    }
}
