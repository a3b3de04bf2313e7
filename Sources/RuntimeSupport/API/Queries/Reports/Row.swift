import SchemaStore

/// One row of what a query selects, which is read from left to right.
public struct _Row {
    private let graph: ObjectGraph
    private let entity: String
    private let terms: [Term]
    /// The row's values, each of which is taken once.
    private let values: UnsafeMutableBufferPointer<SQLValue>
    private var next: Int = 0
    /// The selected objects, by their tagged keys.
    private var objects: [Int64: PersistentObject] = [:]

    /// Runs a query, and has `read` take each row's columns in turn.
    @usableFromInline
    static func forEach(
        in report: _Report, of model: PersistentObject.Type, context: ModelContext, _ read: (inout _Row) throws -> Void
    ) throws {
        let (graph, runner): (ObjectGraph, QueryRunner) = (context.graph, QueryRunner(graph: context.graph))
        let entity: EntityMap = try graph.mapping.entity(of: model)
        let values: UnsafeMutableBufferPointer<SQLValue> = .allocate(capacity: report.columns.terms.count)
        values.initialize(repeating: .null)
        defer { values.deinitialize().deallocate() }
        var row = _Row(graph: graph, entity: entity.name, terms: report.columns.terms, values: values)
        guard !report.columns.objects.isEmpty else {
            return try runner.scanRows(report.output, of: entity, report.plan) { stored in
                try row.fill(from: stored)
                try read(&row)
            }
        }
        // Objects cannot be loaded in the middle of a query, so the rows wait for them.
        var kept: [SQLValue] = []
        try runner.reading {
            try runner.scanRows(report.output, of: entity, report.plan) { stored in
                try row.fill(from: stored)
                for value in values { kept.append(value) }
            }
            for (column, model) in report.columns.objects {
                let keys: [Int64] = stride(from: column, to: kept.count, by: values.count).compactMap {
                    kept[$0].integer
                }
                for object in try runner.fetchAll(keys.withoutRepeats(), of: graph.mapping.entity(of: model)) {
                    row.objects[object.node.tag] = object
                }
            }
        }
        for start in stride(from: 0, to: kept.count, by: values.count) {
            for column in values.indices { values[column] = kept[start + column] }
            row.next = 0
            try read(&row)
        }
    }

    /// The next column as a scalar or an enum.
    @inlinable
    public mutating func _scalar<Value: _StoredScalar>() throws -> Value where Value._Selected == Value {
        try _value(of: Value.self)
    }

    /// The next column as JSON.
    public mutating func _json<Value: Decodable>() throws -> Value {
        let column: SQLValue = take().value
        // The type may be an optional external one.
        let isNil: Bool = column == .null && Value.self is any ExpressibleByNilLiteral.Type
        guard let value = (isNil ? .text("null") : column).decoded(as: Value.self) else {
            throw failure(_StoredValue(value: column), Value.self)
        }
        return value
    }

    /// The next column as JSON, or nil.
    public mutating func _jsonOrNil<Value: Decodable>() throws -> Value? { skipsNull() ? nil : try _json() as Value }

    @inlinable
    mutating func _value<Value: _StoredScalar>(of _: Value.Type) throws -> Value._Selected {
        let stored: _StoredValue = take()
        guard let value = Value._decode(stored) else { throw failure(stored, Value._Unwrapped.self) }
        return value
    }

    /// Whether the next column is null. If so, it is passed over.
    mutating func skipsNull() -> Bool {
        guard case .null = values[next] else { return false }
        next += 1
        return true
    }

    mutating func object(of model: PersistentObject.Type) throws -> PersistentObject {
        let key: _StoredValue = take()
        let table: TableMap = try graph.mapping.entity(of: model).table
        guard let object = key.value.integer.flatMap({ objects[table.tag($0)] }) else {
            throw failure(_StoredValue(value: .null), model)
        }
        return object
    }

    mutating func id(of model: PersistentObject.Type) throws -> PersistentID? {
        guard case (var key?, let name?) = (take().value.integer, take().value.text) else { return nil }
        if key.isProvisional {
            key = graph.objects.node(key, in: try graph.mapping.entity(of: model).table)?.lastingKey ?? key
        }
        return key.isProvisional ? nil : graph.database?.id(of: name, key: key)
    }

    @usableFromInline
    mutating func take() -> _StoredValue {
        var value: SQLValue = .null
        swap(&value, &values[next])
        next &+= 1
        return _StoredValue(value: value)
    }

    /// For the column that was taken last.
    @usableFromInline
    func failure(_ stored: _StoredValue, _ type: Any.Type) -> any Error {
        PersistenceError(selecting: stored.value, as: type, of: entity, by: terms[next - 1])
    }

    @inline(__always)
    private mutating func fill(from stored: any StoredRow) throws {
        next = 0
        for column in values.indices {
            guard let value = stored.exactValue(at: column) else {
                throw PersistenceError(selecting: .blob([]), as: String.self, of: entity, by: nil)
            }
            values[column] = value
        }
    }
}

extension PersistenceError {
    /// Says why a value that a query gives is not one of its type.
    init(selecting value: SQLValue, as type: Any.Type, of entity: String, by term: Term?) {
        if value == .null, term?.ownSlot == nil {
            self.init(
                .missingRelationship, "a query of \(entity) follows a required to-one whose destination is deleted",
                entity: entity)
        } else if value.integer != nil, term?.isComputed == true {
            self.init(.invalidQuery, "a computed number does not fit in \(type)", entity: entity)
        } else {
            self.init(
                .invalidStoredValue, "a stored value of \(entity) is not a valid \(type)", entity: entity, rule: "type")
        }
    }
}
