import SchemaIR

extension SchemaDraft {
    func checkRequiredRelationships() {
        let required: [RelationshipDraft] = entities.flatMap(\.relationships).filter(\.isRequired)
        guard !required.isEmpty else { return }
        let cycles: [[RelationshipDraft]] = requiredCycles()
        for cycle in cycles {
            report(
                cycle: cycle, .requiredCycle, "required relationships form a cycle, so no first object could be made",
                key: "to", fix: "make one of them optional with '?'")
        }
        let reported: Set<ObjectIdentifier> = Set(cycles.joined().map(ObjectIdentifier.init))
        for side in required where !reported.contains(ObjectIdentifier(side)) {
            // An orphan is deleted at the save, so it is never stored without its owner.
            guard let inverse = side.inverse, inverse.deleteRule == .nullify, !inverse.deletesOrphans else { continue }
            let rule: String = inverse.keys["deleteRule"] == nil ? "has the default delete rule, nullify" : "nullifies"
            log.report(
                .nullifyRequired, "'\(inverse.path)' \(rule), but its inverse '\(side.path)' cannot be nil",
                at: inverse.position(of: "deleteRule"),
                fix:
                    "give '\(inverse.path)' 'deleteRule: cascade' or 'deleteRule: deny', or make '\(side.path)' optional",
                notes: [side.note("is required")],
                remedies: ["cascade", "deny"].map { inverse.setting("deleteRule", to: $0) })
        }
    }

    func warnOfAbstractDestinations() {
        // A descendant may be in what could not be read, or behind an `inherits` that is at fault.
        guard unreadWords.isEmpty, !entities.contains(where: { $0.isIncomplete && $0.parent == nil }) else { return }
        let inhabited: Set<String> = Set(entities.filter { !$0.isAbstract }.flatMap(\.lineage).map(\.name))
        for owner in entities where inhabited.contains(owner.name) {
            for side in owner.relationships where side.isRequired || side.relationship?.minCount ?? 0 > 0 {
                guard let destination = entity(named: side.destination), !inhabited.contains(destination.name)
                else { continue }
                side.warn(
                    .abstractDestination,
                    "no \(owner.name) can be saved, since '\(side.path)' needs an object of '\(destination.name)'",
                    at: side.position(of: "to"),
                    fix: "add an entity that inherits from '\(destination.name)', remove 'abstract', or "
                        + (side.isToMany ? "remove 'minCount'" : "make '\(side.name)' optional"),
                    notes: [destination.note("is abstract, and has no concrete descendant")])
            }
        }
    }

    /// An abstract destination can be any entity that inherits from it, so a cycle counts only if none offers a way out.
    private func requiredCycles() -> [[RelationshipDraft]] {
        var needs: [String: [RelationshipDraft]] = [:]
        var makers: [String: [String]] = [:]
        for entity in entities where !entity.isAbstract {
            needs[entity.name] = entity.lineage.flatMap(\.relationships).filter(\.isRequired)
            for kind in entity.lineage { makers[kind.name, default: []].append(entity.name) }
        }
        var waiting: [String: [String]] = [:]
        var unmet: [String: Int] = [:]
        for (name, sides) in needs {
            let destinations: [String] = sides.compactMap(\.destination).filter { makers[$0] != nil }
            unmet[name] = destinations.count
            for destination in destinations { waiting[destination, default: []].append(name) }
        }
        var ready: [String] = unmet.filter { $0.value == 0 }.map(\.key)
        while let name = ready.popLast() {
            for kind in entity(named: name)?.lineage ?? [] {
                for waiter in waiting.removeValue(forKey: kind.name) ?? [] {
                    unmet[waiter, default: 0] -= 1
                    if unmet[waiter] == 0 { ready.append(waiter) }
                }
            }
        }
        let cycles: [[RelationshipDraft]] = disjointCycles(from: entities.map(\.name).filter { unmet[$0] ?? 0 > 0 }) {
            name in
            (needs[name] ?? []).compactMap { side in
                guard let destination = side.destination, waiting[destination] != nil else { return nil }
                return (needs[destination] != nil ? destination : makers[destination]?.first).map { (side, $0) }
            }
        }
        return cycles
    }
}

extension RelationshipDraft {
    fileprivate var isRequired: Bool { cardinality == .one && destination != nil }
}
