import SchemaStore

// What every store's query compiler needs of a term, and how each refuses one.

extension RowReference {
    /// Its key, for a query of an entity in the store that has the given identity.
    package func key(of entity: EntityMap, in store: String) throws -> Int64 {
        let key: Int64 = key(in: entity.mapping)
        guard key.isProvisional || self.store == store else {
            throw PersistenceError(
                .wrongContext, "a query compares with a \(entityName) of another store", entity: entityName)
        }
        return key
    }
}

extension [Term.Kind] {
    /// The values and the rows' keys, without the values that cannot be stored.
    package func constants(of entity: EntityMap, in store: String) throws -> [SQLValue] {
        try compactMap { element in
            switch element {
            case .row(let row): .integer(try row.key(of: entity, in: store))
            case .value(let value): value
            default: nil
            }
        }
    }
}

extension Term {
    /// What is the same for two terms of one query that were written alike.
    package func shape(in scope: Int64) -> [SQLValue] { QueryShape(QueryPlan(scope: scope, conditions: [self])).tokens }
}

extension PersistenceError {
    package init(strayAggregateOf entity: EntityMap) {
        self.init(.invalidQuery, "a query uses an aggregate of a group as a value of one object", entity: entity.name)
    }

    package init(tooDeepQueryOf entity: EntityMap) {
        self.init(
            .invalidQuery, "a query nests operators and relationships more than \(Term.depthLimit) levels deep",
            entity: entity.name)
    }

    package init(foreignFieldOf entity: EntityMap) {
        self.init(.invalidQuery, "a query uses a field that belongs to another query", entity: entity.name)
    }
}
