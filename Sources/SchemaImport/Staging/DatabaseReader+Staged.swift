import SchemaIR

extension DatabaseReader {
    mutating func read(_ staged: StagedDatabase) throws {
        for omission in staged.omissions { draft.dropped(omission) }
        for table in staged.tables where !Conventions.bookkeeping.contains(table.name) {
            let surveys: [ColumnSurvey] = table.columns.map { ColumnSurvey(holding: $0.typing?.type.scalar ?? .string) }
            plans.append(try TablePlan(table, surveys: surveys, in: connection))
        }
        if plans.isEmpty { throw ImportError("the database has no tables to import") }
        try draftEntities(enums: staged.enums)
    }

    /// Gives attributes the enums and arrays that their columns have. Until now those were Strings.
    mutating func applyTypings(enums: [String: [String]], typeNames: inout NameScope) {
        var declared: [String: ValueType] = [:]
        for offset in plans.indices {
            for (number, column) in plans[offset].table.columns.enumerated() {
                let entity: Entity = plans[offset].entity
                guard let typing = column.typing, let name = plans[offset].attributeNames[number],
                    let position = entity.attributes.firstIndex(where: { $0.name == name })
                else { continue }
                let place = Place(entity.name, member: name)
                if let change = typing.change { draft.changed(change, at: place) }
                var type: ValueType = typing.type
                if case .enumeration(let source) = type.leaf {
                    let leaf: ValueType = declared[source] ?? declare(source, enums[source] ?? [], in: &typeNames)
                    declared[source] = leaf
                    if leaf.scalar != nil {
                        draft.changed(
                            "it holds Strings, since the labels of '\(source)' cannot all name cases", at: place)
                    }
                    type = type.withLeaf(leaf)
                }
                plans[offset].entity.attributes[position].type =
                    entity.attributes[position].type.isOptional ? .optional(type) : type
            }
        }
    }

    private mutating func declare(_ source: String, _ labels: [String], in typeNames: inout NameScope) -> ValueType {
        guard let cases = NameScope.cases(named: labels) else { return .scalar(.string) }
        let naming: Naming = typeNames.claim(Words(source).upperCamel, as: .valueType).naming
        draft.schema.enums.append(EnumType(naming, cases: cases, isOrdered: true))
        return .enumeration(naming.name)
    }
}

extension ValueType {
    fileprivate func withLeaf(_ leaf: ValueType) -> ValueType {
        switch self {
        case .array(let element): .array(element.withLeaf(leaf))
        case .optional(let wrapped): .optional(wrapped.withLeaf(leaf))
        default: leaf
        }
    }
}
