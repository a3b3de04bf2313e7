import SchemaCompiler
import SchemaIR

// The changes that leave every store as it is, and change what an app's code does or whether it compiles.
extension SchemaDiff {
    /// The initializers whose parameters come in another order. Both schemas must be in declared order.
    package var initializerChanges: [SchemaChange] {
        func parameters(of entity: String, in index: SchemaIndex) -> [String] {
            // An abstract entity has only the initializer of its snapshot.
            let sides: [Relationship] =
                index.entities[entity]?.isAbstract == true ? [] : index.relationships(of: entity).map(\.property)
            return index.attributes(of: entity).map(\.property.name)
                + (sides.filter { !$0.isToMany } + sides.filter(\.isToMany)).map(\.name)
        }
        func change(_ subject: SchemaChange.Subject, from old: [String], to new: [String]) -> SchemaChange? {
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
                SchemaChange.Subject(.entities, successor), from: old, to: parameters(of: successor, in: matching.new))
        }
        let structs: [SchemaChange?] = matching.structs.newNames.map { name, successor in
            let old: [String] =
                matching.old.structs[name]?.fields.map(\.name).map(matching.fieldNames(of: name).translate) ?? []
            return change(
                SchemaChange.Subject(.structs, successor), from: old,
                to: matching.new.structs[successor]?.fields.map(\.name) ?? [])
        }
        return (entities + structs).compactMap { $0 }.sorted { $0.id < $1.id }
    }

    /// For each entity whose deletion reaches further than it did, what else it deletes. A cascade to an entity that is new
    /// endangers nothing that a store has.
    package var widerCascades: [SchemaChange] {
        guard
            changes.contains(where: {
                [
                    .deleteRuleChanged, .relationshipAdded, .destinationChanged, .parentChanged, .propertyMoved,
                    .inverseChanged,
                ].contains($0.kind)
            })
        else { return [] }
        var gains: [String: Set<String>] = [:]
        for (name, successor) in matching.entities.newNames {
            let before: [[String]] = matching.old.cascades(from: name).map { step in
                [
                    matching.entities.translate(step[0]), matching.newName(ofProperty: step[1], of: step[0]) ?? "",
                    matching.entities.translate(step[2]),
                ]
            }
            let added: Set<[String]> = matching.new.cascades(from: successor).subtracting(before)
            gains[successor] = Set(added.filter { !isInherited($0, from: before) }.map { $0[2] })
                .filter { matching.entities.oldNames[$0] != nil }
        }
        return gains.sorted { $0.key < $1.key }.compactMap { name, gained in
            guard !gained.isEmpty, matching.new.entities[name]?.parent.flatMap({ gains[$0] }) != gained else {
                return nil
            }
            let list: String = Spelling.list(gained.sorted(), joinedBy: "and")
            let article: String = "AEIO".contains(name.prefix(1)) ? "an" : "a"
            return SchemaChange(
                .cascadeWidened, SchemaChange.Subject(.entities, name), .safe,
                "deleting \(article) \(name) now also deletes \(list)")
        }
    }

    /// Whether a step is that of a new subclass, through a cascade that was followed already.
    private func isInherited(_ step: [String], from before: [[String]]) -> Bool {
        matching.entities.oldNames[step[0]] == nil
            && before.contains {
                $0[1...] == step[1...] && matching.new.root(of: $0[0]) == matching.new.root(of: step[0])
            }
    }
}

extension SchemaIndex {
    /// Each step that deleting an object can take: an entity, one of its cascades, and an entity that this holds.
    fileprivate func cascades(from entity: String) -> Set<[String]> {
        var steps: Set<[String]> = []
        var pending: [String] = [entity]
        var seen: Set<String> = [entity]
        while let owner = pending.popLast() {
            for side in relationships(of: owner).map(\.property) where side.deleteRule == .cascade {
                for member in concreteFamily(of: side.destination) {
                    steps.insert([owner, side.name, member])
                    if seen.insert(member).inserted { pending.append(member) }
                }
            }
        }
        return steps
    }
}
