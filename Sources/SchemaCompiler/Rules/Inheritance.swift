import SchemaIR

extension SchemaDraft {
    /// Links entities to their parents. A link that is at fault is cut, so later passes can walk up without care.
    func resolveInheritance() {
        let heirs: [EntityDraft] = entities.filter { $0.keys["inherits"] != nil }
        for entity in heirs {
            if let node = entity.keys["inherits"], let name = entity.keys.text("inherits") {
                entity.parent = resolveEntity(name, in: node, for: entity)
            }
            if entity.parent == nil { entity.isIncomplete = true }
        }
        let cycles: [[EntityDraft]] = disjointCycles(from: heirs.map(\.name)) { name in
            guard let entity = entity(named: name), let parent = entity.parent else { return [] }
            return [(entity, parent.name)]
        }
        for cycle in cycles {
            report(
                cycle: cycle, .inheritanceCycle, "an entity cannot inherit from itself", key: "inherits",
                fix: "remove 'inherits' from the entity that should be the root")
            for entity in cycle { (entity.parent, entity.isIncomplete) = (nil, true) }
        }
        let depths: [Int] = heirs.map { heir in
            Array(sequence(first: heir, next: \.parent).prefix(Limits.ancestors + 3)).count - 1
        }
        for (entity, depth) in zip(heirs, depths) where depth > Limits.ancestors {
            (entity.parent, entity.isIncomplete) = (nil, true)
            guard depth == Limits.ancestors + 1 else { continue }
            log.report(
                .limitExceeded, "'\(entity.name)' has more than \(Limits.ancestors) ancestors",
                at: entity.position(of: "inherits"), fix: "flatten the hierarchy")
        }
    }
}
