import SchemaCompiler
import SchemaIR

// The changes that lose no row in the migration, and let an app delete more from then on.
extension SchemaDiff {
    package var widerCascades: [SchemaChange] { widerDeletes + widerUnlinks }

    /// For each entity whose deletion reaches further than it did, what else it deletes. A cascade to an entity that is new
    /// endangers nothing that a store has.
    private var widerDeletes: [SchemaChange] {
        guard
            changes.contains(where: {
                [
                    .deleteRuleChanged, .relationshipAdded, .destinationChanged, .parentChanged, .propertyMoved,
                    .inverseChanged, .deleteOrphansChanged,
                ].contains($0.kind)
            })
        else { return [] }
        var gains: [String: Set<String>] = [:]
        for (name, successor) in matching.entities.newNames {
            let before: [[String]] = matching.old.cascades(from: name).filter { !stopsSparing($0) }.map { step in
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
            return SchemaChange(
                .cascadeWidened, SchemaChange.Subject(.entities, name), .safe,
                "deleting \(withArticle(name)) now also deletes \(list)")
        }
    }

    /// For each relationship that deletes orphans of more entities than it did, what an unlink now deletes. That is so even
    /// beside a cascade, where deleting the owner does no more than before.
    private var widerUnlinks: [SchemaChange] {
        var gains: [PropertyPath: Set<String>] = [:]
        for match in matching.relationships {
            guard let side = match.new, side.property.deletesOrphans else { continue }
            let before: [String] =
                match.old.flatMap {
                    $0.property.deletesOrphans ? matching.old.concreteFamily(of: $0.property.destination) : nil
                } ?? []
            gains[side.path, default: []].formUnion(
                matching.new.concreteFamily(of: side.property.destination).filter { member in
                    matching.entities.oldNames[member].map { !before.contains($0) } ?? false
                })
        }
        return gains.filter { !$0.value.isEmpty }.map { path, orphans in
            let owned: Set<String> = Set(orphans.flatMap(matching.new.cascades).map { $0[2] })
                .filter { matching.entities.oldNames[$0] != nil }
            return SchemaChange(
                .cascadeWidened, SchemaChange.Subject(path), .safe,
                "removing \(withArticle(Spelling.list(orphans.sorted()))) from \(path) now deletes it"
                    + (owned.isEmpty ? "" : ", with its \(Spelling.list(owned.sorted(), joinedBy: "and")) objects")
                    + ", unless it has another owner")
        }
        .sorted { $0.id < $1.id }
    }

    private func withArticle(_ name: String) -> String { ("AEIO".contains(name.prefix(1)) ? "an " : "a ") + name }

    /// Whether an old step deleted only orphans, and is now a cascade that deletes what other owners share too.
    private func stopsSparing(_ step: [String]) -> Bool {
        guard matching.old.relationship(at: PropertyPath(step[0], step[1]))?.deleteRule != .cascade,
            let name = matching.newName(ofProperty: step[1], of: step[0]),
            let side = matching.new.relationship(at: PropertyPath(matching.entities.translate(step[0]), name))
        else { return false }
        return side.deleteRule == .cascade && matching.new.inverse(of: side)?.property.isToMany == true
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
    /// Each step that deleting an object can take: an entity, a relationship that deletes with it, and an entity that
    /// this holds.
    fileprivate func cascades(from entity: String) -> Set<[String]> {
        var steps: Set<[String]> = []
        var pending: [String] = [entity]
        var seen: Set<String> = [entity]
        while let owner = pending.popLast() {
            for side in relationships(of: owner).map(\.property) where side.deletesWithOwner {
                for member in concreteFamily(of: side.destination) {
                    steps.insert([owner, side.name, member])
                    if seen.insert(member).inserted { pending.append(member) }
                }
            }
        }
        return steps
    }
}
