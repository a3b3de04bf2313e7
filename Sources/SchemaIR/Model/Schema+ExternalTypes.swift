extension Schema {
    /// The external types, and the structs that hold one at any depth. `part` picks what counts of a field's type.
    package func externalTypesAndHolders(through part: (ValueType) -> ValueType) -> Set<ValueType> {
        guard !externalTypes.isEmpty else { return [] }
        var holders: [ValueType: [ValueType]] = [:]
        for type in structs {
            for field in type.fields { holders[part(field.type), default: []].append(.structure(type.name)) }
        }
        var found: Set<ValueType> = []
        var waiting: [ValueType] = externalTypes.map(ValueType.external)
        while let next = waiting.popLast() {
            if found.insert(next).inserted { waiting += holders[next] ?? [] }
        }
        return found
    }
}

extension SchemaIndex {
    /// The attributes for which a placeholder needs a value of an external type. A placeholder stands in for the
    /// destination of a required to-one, or for a member of a to-many.
    package var externalAttributesOfPlaceholders: [Owned<Attribute>] {
        guard !schema.externalTypes.isEmpty else { return [] }
        let destinations: [String] = schema.entities.flatMap(\.relationships).filter { $0.isRequired || $0.isToMany }
            .map(\.destination)
        return Set(Set(destinations).flatMap(attributes(of:)))
            .filter { !$0.property.isTransient && holdsExternalType($0.property.type) }.sorted { $0.path < $1.path }
    }
}
