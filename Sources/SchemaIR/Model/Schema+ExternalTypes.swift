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
