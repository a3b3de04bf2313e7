import SchemaIR

extension SchemaDraft {
    func pairInverses() {
        let sides: [RelationshipDraft] = entities.flatMap(\.relationships)
        for side in sides {
            if side.destination == nil || side.keys.hasStrayContent { side.isInverseUnknown = true }
            guard side.keys["inverse"] != nil else { continue }
            guard let name = side.keys.text("inverse"), name == "none" || pair(side, with: name) else {
                side.isInverseUnknown = true
                continue
            }
        }
        var groups: [[String]: [RelationshipDraft]] = [:]
        for side in sides where side.inverse == nil && side.keys["inverse"] == nil {
            guard let owner = side.owner, let destination = side.destination else { continue }
            groups[[owner, destination].sorted(), default: []].append(side)
        }
        // A side that is at fault may be the one that was meant, so nothing is said of the entities that it may join.
        var unsure: Set<String> = []
        var unsurePairs: Set<[String]> = []
        for side in sides where side.isInverseUnknown {
            guard let owner = side.owner else { continue }
            if let other = side.likelyDestination {
                unsurePairs.insert([owner, other].sorted())
            } else {
                unsure.insert(owner)
            }
        }
        for (ends, group) in groups {
            if unsure.isDisjoint(with: ends), !unsurePairs.contains(ends) {
                inferPair(among: group)
            } else {
                for side in group { side.isInverseUnknown = true }
            }
        }
    }

    private func pair(_ side: RelationshipDraft, with name: String) -> Bool {
        guard let destination = entity(named: side.destination) else { return false }
        guard let other = destination.property(named: name) as? RelationshipDraft else {
            reportUnknownInverse(name, of: side, in: destination)
            return false
        }
        if let node = side.keys["inverse"] { refer(to: other, in: node) }
        guard other.destination != nil else { return false }
        if other.owner != destination.name {
            return mismatch(
                side, other, "'\(destination.name)' only inherits it",
                fix: "point '\(side.name)' at '\(other.owner ?? "")', or move '\(name)' to '\(destination.name)'")
        }
        if other.destination != side.owner {
            return mismatch(
                side, other, "that leads to '\(other.destination ?? "")'",
                fix: "name a relationship that leads to '\(side.owner ?? "")' itself, or write 'inverse: none'")
        }
        if let named = other.keys["inverse"], named.text != side.name {
            // If what the other side names does not exist, that is the one error.
            guard named.text == "none" || entity(named: side.owner)?.property(named: named.text) is RelationshipDraft,
                !other.isInverseUnknown
            else { return false }
            return mismatch(
                side, other, "that says 'inverse: \(named.text)'", fix: "make the two sides name each other")
        }
        if let rival = other.inverse, rival !== side {
            return mismatch(
                side, other, "that is already the inverse of '\(rival.path)'",
                fix: "give each of the two an inverse of its own, or write 'inverse: none'", noting: rival)
        }
        (side.inverse, other.inverse) = (other, side)
        return true
    }

    private func mismatch(
        _ side: RelationshipDraft, _ other: RelationshipDraft, _ reason: String, fix: String, noting noted: Draft? = nil
    ) -> Bool {
        log.report(
            .inverseMismatch, "the inverse of '\(side.path)' cannot be '\(other.path)': \(reason)",
            at: side.position(of: "inverse"), fix: fix, notes: [(noted ?? other).note()])
        return false
    }

    private func reportUnknownInverse(_ name: String, of side: RelationshipDraft, in destination: EntityDraft) {
        guard !destination.lineage.contains(where: \.isIncomplete) else { return }
        // An attribute that was meant to be a relationship has an error of its own.
        if let attribute = destination.property(named: name) as? AttributeDraft, attribute.type == nil { return }
        let candidates: [String] = destination.relationships.lazy.filter { $0.destination == side.owner && $0 !== side }
            .prefix(2).map(\.name)
        let advice: String =
            candidates.count == 1
            ? "did you mean '\(candidates[0])'?" : "declare it in '\(destination.name)', or write 'inverse: none'"
        log.report(
            .unknownInverse, "'\(destination.name)' has no relationship \(name.quotedForMessage)",
            at: side.position(of: "inverse"),
            fix: log.suggestion(for: name, among: destination.relationships.map(\.name) + ["none"], otherwise: advice),
            notes: [destination.note()])
    }

    /// `group` holds every relationship between two entities, in either direction, that says nothing of an inverse.
    private func inferPair(among group: [RelationshipDraft]) {
        let first: RelationshipDraft = group[0]
        let others: [RelationshipDraft] = group.dropFirst().filter { $0.owner == first.destination }
        guard let other = others.first else { return }
        if group.count == 2, first.isToMany != other.isToMany {
            (first.inverse, other.inverse) = (other, first)
            return
        }
        for side in group { side.isInverseUnknown = true }
        let candidates: [RelationshipDraft] = Array(others.prefix(8))
        log.report(
            .ambiguousInverse,
            "it is unclear whether '\(first.path)' is the inverse of \(Spelling.list(candidates.map { "'\($0.path)'" }))",
            at: first.position,
            fix: "add 'inverse: \(other.name)' to pair them, or 'inverse: none' to each relationship that is one-way",
            notes: candidates.map { $0.note("could be the inverse") },
            remedies: (candidates.map { YAMLText.scalar($0.name) } + ["none"]).map { first.setting("inverse", to: $0) })
    }
}
