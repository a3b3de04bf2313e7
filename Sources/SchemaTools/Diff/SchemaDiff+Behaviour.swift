import SchemaIR

// The changes that leave every table as it is, and change whether an app's code compiles or which releases open its store.
extension SchemaDiff {
    /// The initializers whose parameters come in another order, or that gain or lose `memberwise`. Both schemas must be in declared order.
    package var initializerChanges: [SchemaChange] {
        func parameters(of entity: String, in index: SchemaIndex) -> [String] {
            // An abstract entity has only the initializer of its snapshot.
            let sides: [Relationship] =
                index.entities[entity]?.isAbstract == true ? [] : index.relationships(of: entity).map(\.property)
            return index.attributes(of: entity).map(\.property.name)
                + (sides.filter { !$0.isToMany } + sides.filter(\.isToMany)).map(\.name)
        }
        func change(_ subject: SchemaChange.Subject, from old: [String], to new: [String], isMarkerChanged: Bool)
            -> SchemaChange?
        {
            if isMarkerChanged {
                return SchemaChange(
                    .initializerChanged, subject, .safe, breaksSource: true, "the customInit of \(subject) changes")
            }
            let (before, after): ([String], [String]) = (old.filter(Set(new).contains), new.filter(Set(old).contains))
            guard let (late, early) = zip(before, after).first(where: !=) else { return nil }
            return SchemaChange(
                .initializerChanged, subject, .safe, breaksSource: true,
                "the initializer of \(subject) takes \(early) before \(late)")
        }
        let entities: [SchemaChange?] = matching.entities.newNames.map { name, successor in
            guard matching.new.entities[successor].map({ !$0.isAbstract || $0.hasSnapshot }) == true else { return nil }
            let old: [String] = parameters(of: name, in: matching.old).map {
                matching.newName(ofProperty: $0, of: name) ?? $0
            }
            return change(
                SchemaChange.Subject(.entities, successor), from: old, to: parameters(of: successor, in: matching.new),
                isMarkerChanged: matching.old.entities[name]?.hasCustomInit
                    != matching.new.entities[successor]?.hasCustomInit)
        }
        let structs: [SchemaChange?] = matching.structs.newNames.map { name, successor in
            let old: [String] =
                matching.old.structs[name]?.fields.map(\.name).map(matching.fieldNames(of: name).translate) ?? []
            return change(
                SchemaChange.Subject(.structs, successor), from: old,
                to: matching.new.structs[successor]?.fields.map(\.name) ?? [],
                isMarkerChanged: matching.old.structs[name]?.hasCustomInit
                    != matching.new.structs[successor]?.hasCustomInit)
        }
        return (entities + structs).compactMap { $0 }.sorted { $0.id < $1.id }
    }

    /// The change of `stores`, unless the whole schema is new or gone.
    package var storeChanges: [SchemaChange] {
        let (before, after): (Schema, Schema) = (matching.old.schema, matching.new.schema)
        guard before.stores != after.stores, !before.entities.isEmpty, !after.entities.isEmpty else { return [] }
        let lists: [String] = [before, after].map { $0.stores.map(\.rawValue).joined(separator: " and ") }
        return [
            SchemaChange(
                .storesChanged, SchemaChange.Subject(.schema, after.name), .safe,
                "the stores change from \(lists[0]) to \(lists[1])")
        ]
    }

    /// The change of the stores' format, unless the whole schema is new or gone.
    package var formatChanges: [SchemaChange] {
        let (before, after): (Schema, Schema) = (matching.old.schema, matching.new.schema)
        guard before.format != after.format, !before.entities.isEmpty, !after.entities.isEmpty else { return [] }
        return [
            SchemaChange(
                .formatChanged, SchemaChange.Subject(.schema, after.name), .safe,
                "the store's format changes from \(before.format) to \(after.format)"
                    + (before.format == 1 ? ", which an app built with schemagen 1.0 cannot open" : ""))
        ]
    }
}
