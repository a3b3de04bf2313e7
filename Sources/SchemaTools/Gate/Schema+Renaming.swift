import SchemaIR

extension Schema {
    /// The schema with some declarations under other names. Whatever has such a name already is left out.
    func renaming(_ newName: (SchemaChange.Subject, Naming) -> String?) -> Schema {
        let index = SchemaIndex(self)
        func name(_ section: SchemaChange.Subject.Section, _ owner: String, _ member: String? = nil) -> String {
            let subject = SchemaChange.Subject(section, owner, member)
            return index.naming(of: subject).flatMap { newName(subject, $0) } ?? member ?? owner
        }
        func rename<Item: Declaration>(_ items: [Item], as name: (String) -> String, inside: (inout Item) -> Void)
            -> [Item]
        {
            let taken: Set<String> = Set(items.map(\.name).filter { name($0) != $0 }.map(name))
            return items.filter { name($0.name) != $0.name || !taken.contains($0.name) }.map { original in
                var item: Item = original
                inside(&item)
                let former: String = name(item.name)
                if former != item.name {
                    item.naming = Naming(former, renamedFrom: Array(item.naming.renamedFrom.prefix { $0 != former }))
                }
                return item
            }
        }
        func retype(_ type: ValueType) -> ValueType {
            switch type {
            case .scalar, .external: type
            case .enumeration(let own): .enumeration(name(.enums, own))
            case .structure(let own): .structure(name(.structs, own))
            case .array(let inner): .array(retype(inner))
            case .dictionary(let inner): .dictionary(retype(inner))
            case .optional(let inner): .optional(retype(inner))
            }
        }
        var result: Schema = self
        result.enums = rename(enums, as: { name(.enums, $0) }) { type in
            let owner: String = type.name
            type.cases = rename(type.cases, as: { name(.enums, owner, $0) }) { _ in }
        }
        result.structs = rename(structs, as: { name(.structs, $0) }) { type in
            let owner: String = type.name
            type.fields = rename(type.fields, as: { name(.structs, owner, $0) }) { $0.type = retype($0.type) }
        }
        result.entities = rename(entities, as: { name(.entities, $0) }) { entity in
            let owner: String = entity.name
            entity.parent = entity.parent.map { name(.entities, $0) }
            entity.uniques = entity.uniques.map { $0.map { name(.entities, owner, $0) } }
            entity.indexes = entity.indexes.map {
                $0.map { SortKey(name(.entities, owner, $0.property), isDescending: $0.isDescending) }
            }
            entity.attributes = rename(entity.attributes, as: { name(.entities, owner, $0) }) {
                $0.type = retype($0.type)
            }
            entity.relationships = rename(entity.relationships, as: { name(.entities, owner, $0) }) { side in
                let destination: String = side.destination
                side.inverse = side.inverse.map { name(.entities, destination, $0) }
                side.destination = name(.entities, destination)
                guard case .sorted(let keys) = side.order else { return }
                let sorting: [SortKey] = keys.map {
                    SortKey(name(.entities, destination, $0.property), isDescending: $0.isDescending)
                }
                side.cardinality = .many(order: .sorted(sorting), minCount: side.minCount, maxCount: side.maxCount)
            }
        }
        return result
    }
}
