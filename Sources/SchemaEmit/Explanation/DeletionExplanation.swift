import SchemaIR

/// What deleting one object of an entity does, to any depth, in plain words.
package struct DeletionExplanation {
    /// A kind of object that the delete reaches, and the cascade that leads to it.
    private struct Arrival {
        let entity: String
        let route: Owned<Relationship>?
        let depth: Int
    }

    /// Deeper cascades are not indented further.
    private static let deepestIndent: Int = 16

    private let index: SchemaIndex
    private let subject: String
    private var oneWaysByDestination: [String: [Owned<Relationship>]] = [:]
    /// The entities of the objects that go with the subject, by the moment that is being described.
    private var deleted: Set<String> = []
    private var described: Set<PropertyPath> = []
    private var describedOneWays: Set<PropertyPath> = []
    private var deletes: [String] = []
    private var unlinks: [String] = []
    private var blocks: [String] = []
    private var failsSave: [String] = []

    package init(deleting entity: String, in schema: Schema) {
        index = SchemaIndex(schema)
        subject = entity
        for link in index.links() where link.second == nil {
            oneWaysByDestination[link.first.property.destination, default: []].append(link.first)
        }
        let arrivals: [Arrival] = followCascades()
        let immediate: Set<PropertyPath> = immediateRoutes()
        // Orphans go at the save. Until then they survive, so they do not lift a deny that the delete itself meets.
        for isAtSave in [false, true] {
            let wave: [Arrival] = arrivals.filter {
                ($0.route.map { !immediate.contains($0.path) } ?? false) == isAtSave
            }
            deleted.formUnion(wave.filter { $0.route != nil }.flatMap { index.family(of: $0.entity).map(\.name) })
            for arrival in wave { describeEffects(at: arrival, isAtSave: isAtSave) }
        }
    }

    package var text: String {
        var sections: [(title: String, lines: [String])] = [
            ("Deletes", deletes), ("Unlinks", unlinks), ("Is blocked by", blocks),
        ]
        if !failsSave.isEmpty { sections.append(("Makes save() throw", failsSave)) }
        return "Deleting one \(subject)\n"
            + sections.map {
                "\n\($0.title)\n" + ($0.lines.isEmpty ? ["nothing"] : $0.lines).map { "  \($0)\n" }.joined()
            }
            .joined()
    }

    private mutating func followCascades() -> [Arrival] {
        var arrivals: [Arrival] = []
        var pending: [Arrival] = [Arrival(entity: subject, route: nil, depth: 0)]
        var followed: Set<PropertyPath> = []
        while let arrival = pending.popLast() {
            let cascades: [Owned<Relationship>] = sides(at: arrival).filter(\.property.deletesWithOwner)
            if let route = arrival.route {
                guard followed.insert(route.path).inserted else { continue }
                let indent: String = String(
                    repeating: "  ", count: min(arrival.depth - 1, DeletionExplanation.deepestIndent))
                let repeats: Bool = cascades.contains { followed.contains($0.path) }
                deletes.append(
                    indent + destinations(of: route) + sparing(by: route)
                        + (repeats ? ", and from there on as above" : ""))
            }
            arrivals.append(arrival)
            pending += cascades.reversed().map {
                Arrival(entity: $0.property.destination, route: $0, depth: arrival.depth + 1)
            }
        }
        return arrivals
    }

    /// The cascades that the delete itself follows, with no orphan on the way.
    private func immediateRoutes() -> Set<PropertyPath> {
        var routes: Set<PropertyPath> = []
        var pending: [Arrival] = [Arrival(entity: subject, route: nil, depth: 0)]
        while let arrival = pending.popLast() {
            for side in sides(at: arrival)
            where side.property.deleteRule == .cascade && routes.insert(side.path).inserted {
                pending.append(Arrival(entity: side.property.destination, route: side, depth: arrival.depth + 1))
            }
        }
        return routes
    }

    private func sparing(by route: Owned<Relationship>) -> String {
        if route.property.deleteRule != .cascade { return ", at the save, unless it has another owner by then" }
        return route.property.inverse == nil ? ", unless a surviving \(route.owner) holds it there too" : ""
    }

    /// The relationships that such an object may have, but for one that can only lead back to where it was reached: a
    /// to-one, or an orphan's list of owners.
    private func sides(at arrival: Arrival) -> [Owned<Relationship>] {
        let back: Owned<Relationship>? = arrival.route.flatMap { index.inverse(of: $0.property) }
        return kinds(of: arrival.entity).flatMap { entity in entity.relationships.map { Owned($0, owner: entity.name) }
        }
        .filter { $0.path != back?.path || $0.property.isToMany && arrival.route?.property.deleteRule == .cascade }
    }

    private func kinds(of entity: String) -> [Entity] {
        index.lineage(of: entity).dropLast() + index.family(of: entity)
    }

    private mutating func describeEffects(at arrival: Arrival, isAtSave: Bool) {
        for side in sides(at: arrival) where described.insert(side.path).inserted { describe(side, isAtSave: isAtSave) }
        for holder in kinds(of: arrival.entity).flatMap({ oneWaysByDestination[$0.name] ?? [] })
        // A one-way cascade spares what it still holds, so it leaves no owner of its own without a member.
        where holder.path != arrival.route?.path && describedOneWays.insert(holder.path).inserted {
            let kind: String = holder.property.destination
            if holder.property.isRequired {
                block(by: holder.owner, "whose required \(holder.path) is a deleted \(kind)", isAtSave: isAtSave)
            } else {
                unlinks.append("a deleted \(kind) from \(holder.path), in every \(holder.owner) that holds it")
                describeCount(of: holder)
            }
        }
    }

    private mutating func describe(_ side: Owned<Relationship>, isAtSave: Bool) {
        let destination: String = side.property.destination
        let inverse: Owned<Relationship>? = index.inverse(of: side.property)
        switch side.property.deleteRule {
        case .cascade: return
        case .deny: block(by: destination, "in \(side.path) (deny)", isAtSave: isAtSave)
        case _ where side.property.deletesOrphans && inverse?.property.isToMany != true: return
        case .noAction where inverse?.property.isToMany == false:
            let name: String = inverse?.path.description ?? ""
            failsSave.append("while \(name) still points at a deleted \(side.owner) (\(side.path) is noAction)")
        case .nullify, .noAction:
            let effect: String =
                inverse.map { $0.property.isToMany ? "\($0.path) loses the \(side.owner)" : "\($0.path) becomes nil" }
                ?? "it is kept as it is"
            unlinks.append("\(destinations(of: side)): \(effect)")
            // An orphan is deleted, so it breaks no count by having no owner.
            if let inverse, !side.property.deletesOrphans || inverse.property.minCount > 1 {
                describeCount(of: inverse)
            }
        }
    }

    private mutating func block(by entity: String, _ place: String, isAtSave: Bool) {
        let obstacle: String = "any \(entity) \(place)\(unlessDeleted(entity))"
        if isAtSave {
            failsSave.append("if deleting an orphan is blocked by " + obstacle)
        } else {
            blocks.append(obstacle)
        }
    }

    private mutating func describeCount(of side: Owned<Relationship>) {
        guard side.property.minCount > 0 else { return }
        failsSave.append(
            "if a surviving \(side.owner) is left with fewer than \(side.property.minCount) in \(side.path) (minCount)")
    }

    private func destinations(of side: Owned<Relationship>) -> String {
        "\(side.property.isToMany ? "every" : "the") \(side.property.destination) in \(side.path)"
    }

    private func unlessDeleted(_ entity: String) -> String {
        index.family(of: entity).contains { deleted.contains($0.name) } ? ", unless the same delete removes it" : ""
    }
}
