import SchemaStore

extension Query {
    /// The `$0` of an `update`. Its members are the model's stored attributes, which can be read as fields and assigned.
    ///
    /// An attribute that is read after it has been assigned has its new value, as in any Swift code.
    @dynamicMemberLookup
    public struct Assignments {
        fileprivate let fields: Fields<Model>
        /// By slot. It is nil for what is not an attribute of the object itself.
        fileprivate var values: [(slot: Int?, value: Term)] = []

        /// An attribute, as a field to compute with.
        public subscript<Value>(dynamicMember path: KeyPath<Fields<Model>, Field<Value>>) -> Field<Value> {
            get {
                let field: Field<Value> = fields[keyPath: path]
                let assigned: Term? = values.last { $0.slot == field.term.ownSlot }?.value
                return Field(assigned ?? field.term, folding: field.operand.folding)
            }
            set { assign(newValue.term, to: fields[keyPath: path].term) }
        }

        /// Assigns any field of its type to an optional attribute.
        @_disfavoredOverload
        public subscript<Value, Other>(dynamicMember path: KeyPath<Fields<Model>, Field<Value?>>) -> Field<Other>
        where Other._Unwrapped == Value {
            @available(*, unavailable, message: "the attribute is optional. Give it a default with ??")
            get { fatalError() }
            set { assign(newValue.term, to: fields[keyPath: path].term) }
        }

        // No overload gives a plain number, or the compiler would choose that number's own `+=`.

        /// Assigns one case to an attribute of every object. It lets `.none` find a case of that name.
        @_disfavoredOverload
        public subscript<Value: CaseIterable>(dynamicMember path: KeyPath<Fields<Model>, Field<Value>>) -> Value {
            @available(*, unavailable, message: "an update loads no values. Compute with fields, as in $0.stock += 1")
            get { fatalError() }
            set { assign(Term(.value(SQLValue(scalar: newValue))), to: fields[keyPath: path].term) }
        }

        /// Assigns one value to an attribute of every object.
        @_disfavoredOverload
        public subscript<Value>(dynamicMember path: KeyPath<Fields<Model>, Field<Value>>) -> Value._Unwrapped? {
            @available(*, unavailable, message: "an update loads no values. Compute with fields, as in $0.stock += 1")
            get { fatalError() }
            set { assign(Term(.value(SQLValue(optional: newValue))), to: fields[keyPath: path].term) }
        }

        /// Refuses, for a required attribute, nil and a field of another type.
        public subscript<Value>(dynamicMember _: KeyPath<Fields<Model>, Field<Value>>) -> _NonOptionalValue
        where Value._Unwrapped == Value {
            @available(*, unavailable, message: "an update loads no values. Compute with fields, as in $0.stock += 1")
            get { fatalError() }
            @available(
                *, unavailable, message: "the attribute takes a value or a field of its own type, and cannot be nil"
            )
            set { fatalError() }
        }

        /// Assigns one struct, array, dictionary or external value to an attribute of every object.
        public subscript<Value>(dynamicMember path: KeyPath<Fields<Model>, StructuredField<Value>>) -> Value {
            @available(*, unavailable, message: "an update loads no values, so it can only replace this as a whole")
            get { fatalError() }
            set { assign(json: newValue, to: fields[keyPath: path].term) }
        }

        /// The same, or nil, for an optional attribute.
        public subscript<Value>(dynamicMember path: KeyPath<Fields<Model>, _Optional<StructuredField<Value>>>) -> Value?
        {
            @available(*, unavailable, message: "an update loads no values, so it can only replace this as a whole")
            get { fatalError() }
            set { assign(json: newValue, to: fields[keyPath: path]._wrapped.term) }
        }

        /// A to-one, to read its destination's fields.
        public subscript<ToOne: _ObjectField>(dynamicMember path: KeyPath<Fields<Model>, ToOne>) -> ToOne {
            fields[keyPath: path]
        }

        /// A to-many, to count or test its members.
        public subscript<Other>(dynamicMember path: KeyPath<Fields<Model>, ToManyField<Other>>) -> ToManyField<Other> {
            fields[keyPath: path]
        }

        private mutating func assign(json value: some Encodable, to field: Term) {
            let isNil: Bool = if case Optional<Any>.none = value as Any { true } else { false }
            assign(Term(.value(isNil ? .null : SQLValue(json: value))), to: field)
        }

        private mutating func assign(_ value: Term, to field: Term) {
            values.removeAll { $0.slot == field.ownSlot }
            values.append((field.ownSlot, value))
        }
    }
}

/// Names, in the compiler's errors, what a required attribute takes.
public struct _NonOptionalValue: ExpressibleByNilLiteral {
    /// Lets `update` say why it refuses nil.
    public init(nilLiteral _: ()) {}
}

extension ModelContext {
    /// Sets attributes of all the objects that a query matches, without loading them. It works only inside `write`.
    ///
    /// ```swift
    /// try await container.write { context in
    ///     try context.update(Book.where { $0.format == .ebook }) {
    ///         $0.publishedYear += 1
    ///         $0.format = .paperback
    ///     }
    /// }
    /// ```
    ///
    /// It first saves the context's changes. Objects in memory and live lists take the new values.
    ///
    /// - Returns: How many objects matched.
    /// - Throws: What `save()` or `fetch(_:)` throws, or one of these, having updated nothing:
    ///   - `wrongContext` outside `write`;
    ///   - `invalidValue` or `uniqueViolation` if a new value breaks a rule of the schema;
    ///   - `invalidQuery` if a computed number overflows.
    @discardableResult
    public func update<Model>(_ query: Query<Model>, _ assign: (inout Query<Model>.Assignments) -> Void) throws -> Int {
        var assignments = Query<Model>.Assignments(fields: query.fields)
        assign(&assignments)
        return try Updater(graph: graph).update(Model.self, query.plan, setting: assignments.values)
    }
}
