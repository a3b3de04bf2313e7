import SchemaIR

extension Schema {
    /// The schema with some declarations under other names. Whatever has such a name already is left out.
    func renaming(_ newName: (SchemaChange.Subject, Naming) -> String?) -> Schema {
        let index = SchemaIndex(self)
        func name(_ section: SchemaChange.Subject.Section, _ owner: String, _ member: String? = nil) -> String {
            let subject = SchemaChange.Subject(section, owner, member)
            return index.naming(of: subject).flatMap { newName(subject, $0) } ?? member ?? owner
        }
        func rename<Item: Declaration>(
            _ items: [Item], in section: SchemaChange.Subject.Section, of owner: String? = nil,
            inside: (inout Item) -> Void
        ) -> [Item] {
            func target(_ own: String) -> String { owner.map { name(section, $0, own) } ?? name(section, own) }
            let taken: Set<String> = Set(items.map(\.name).filter { target($0) != $0 }.map(target))
            return items.filter { target($0.name) != $0.name || !taken.contains($0.name) }.map { original in
                var item: Item = original
                inside(&item)
                let former: String = target(item.name)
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
        result.enums = rename(enums, in: .enums) { type in
            let owner: String = type.name
            type.cases = rename(type.cases, in: .enums, of: owner) { _ in }
        }
        result.structs = rename(structs, in: .structs) { type in
            let owner: String = type.name
            type.fields = rename(type.fields, in: .structs, of: owner) { $0.type = retype($0.type) }
        }
        result.entities = rename(entities, in: .entities) { entity in
            let owner: String = entity.name
            entity.parent = entity.parent.map { name(.entities, $0) }
            entity.uniques = entity.uniques.map { $0.map { name(.entities, owner, $0) } }
            entity.indexes = entity.indexes.map {
                $0.map { $0.renamed(name(.entities, owner, $0.property)) }
            }
            entity.attributes = rename(entity.attributes, in: .entities, of: owner) {
                $0.type = retype($0.type)
            }
            entity.relationships = rename(entity.relationships, in: .entities, of: owner) { side in
                let destination: String = side.destination
                side.inverse = side.inverse.map { name(.entities, destination, $0) }
                side.destination = name(.entities, destination)
                guard case .sorted(let keys) = side.order else { return }
                let sorting: [SortKey] = keys.map { $0.renamed(name(.entities, destination, $0.property)) }
                side.cardinality = .many(order: .sorted(sorting), minCount: side.minCount, maxCount: side.maxCount)
            }
        }
        return result
    }
}
