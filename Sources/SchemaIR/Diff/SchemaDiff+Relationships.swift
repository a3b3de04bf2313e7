extension SchemaDiff {
    func relationshipChanges() -> [SchemaChange] {
        let added: [String: [Relationship]] = additions(in: matching.relationships)
        let origins: [PropertyPath?: [PropertyMatch<Relationship>]] = Dictionary(
            grouping: matching.relationships.filter { $0.old != nil }, by: \.new?.path)
        var found: [SchemaChange] = matching.relationships.flatMap { match -> [SchemaChange] in
            guard let after = match.new else {
                return removal(
                    .relationshipRemoved, match, effect: effect(ofRemoving: match.old?.property), candidates: added
                ) {
                    matching.entities.newNames[$0.destination] == $1.destination
                }
            }
            if match.isUntouched, matching.untouched.contains(after.property.destination) { return [] }
            let inverseOrigins: [PropertyMatch<Relationship>] =
                new.inverse(of: after.property).flatMap { origins[$0.path] } ?? []
            guard let before = match.old else {
                return requiringCheck(
                    of: after.path,
                    [addition(of: after, inverseHasLinks: !inverseOrigins.isEmpty, scope: scope(ofAddition: match))])
            }
            let subject: SchemaChange.Subject = SchemaChange.Subject(after.path)
            let changes: [SchemaChange] =
                nameChange(.relationshipRenamed, subject, from: before.property, to: after.property)
                + move(from: before, to: after) + destinationChange(from: before.property, to: after.property, subject)
                + shapeChanges(from: before.property, to: after.property, subject)
                + inverseChange(from: before.property, to: after.property, inverseOrigins: inverseOrigins, subject)
            return requiringCheck(of: after.path, changes)
        }
        // Whatever takes links from one side, or gives it some, does the same to the other.
        for (offset, change) in found.enumerated() where change.risk != .safe {
            guard let path = change.propertiesToCheck.first,
                let side = new.entities[path.entity]?.relationships.first(where: { $0.name == path.name }),
                let inverse = new.inverse(of: side)
            else { continue }
            if change.kind == .destinationChanged || change.kind == .inverseChanged {
                found[offset].propertiesToCheck.append(inverse.path)
            }
        }
        return found
    }

    /// It is destructive even where the links stay, since the migration is then all that says what older stores had.
    private func effect(ofRemoving side: Relationship?) -> String {
        guard let side, let inverse = old.inverse(of: side)?.path,
            matching.newName(ofProperty: inverse.name, of: inverse.entity) != nil
        else { return "with its links" }
        return (side.order == .manual ? "with its order, " : "") + "though \(inverse) keeps the links"
    }

    private func addition(of side: Owned<Relationship>, inverseHasLinks: Bool, scope: String) -> SchemaChange {
        let relationship: Relationship = side.property
        let hasFloor: Bool = relationship.isRequired || relationship.minCount > 0
        let hasCeiling: Bool = inverseHasLinks && (!relationship.isToMany || relationship.maxCount != nil)
        var summary: String = "\(side.path) is added\(scope) as \(relationship.spelling)"
        if inverseHasLinks && (hasFloor || hasCeiling) {
            summary += ", which the links of its inverse must fit"
        } else if hasFloor {
            summary += ", with no destination for the objects that exist"
        }
        var change: SchemaChange = SchemaChange(
            .relationshipAdded, SchemaChange.Subject(side.path), hasFloor || hasCeiling ? .conditional : .safe,
            breaksSource: relationship.isRequired, summary)
        change.needsValue = relationship.isRequired && !inverseHasLinks
        return change
    }

    private func destinationChange(from before: Relationship, to after: Relationship, _ subject: SchemaChange.Subject)
        -> [SchemaChange]
    {
        let fates: MemberFates = matching.members(from: before, to: after)
        let isSame: Bool = matching.entities.newNames[before.destination] == after.destination
        if isSame && fates.excluded.isEmpty { return [] }
        let effect: String =
            fates.isRetargeted
            ? ", which discards its links"
            : fates.excluded.isEmpty ? "" : ", so it may hold no \(fates.excluded.joined(separator: " or "))"
        var change: SchemaChange = SchemaChange(
            .destinationChanged, subject,
            fates.isRetargeted ? .destructive : fates.excluded.isEmpty ? .safe : .conditional, breaksSource: true,
            (isSame
                ? "\(subject) points at \(after.destination), which fewer entities inherit from"
                : "\(subject) points at \(after.destination), not at \(before.destination)") + effect)
        change.needsValue = fates.isRetargeted && after.isRequired
        return [change]
    }

    private func shapeChanges(from before: Relationship, to after: Relationship, _ subject: SchemaChange.Subject)
        -> [SchemaChange]
    {
        var found: [SchemaChange] = []
        let isLooser: Bool = before.counts.clamped(to: after.counts) == before.counts
        if before.isToMany != after.isToMany {
            found.append(
                SchemaChange(
                    .cardinalityChanged, subject, after.isToMany && isLooser ? .safe : .conditional, breaksSource: true,
                    "\(subject) changes from \(before.spelling) to \(after.spelling)"
                        + (isLooser ? "" : ", so each object must hold \(after.countSpelling)")))
        } else if before.isRequired != after.isRequired {
            found.append(optionalityChange(subject, isRequired: after.isRequired))
        } else if before.counts != after.counts {
            found.append(
                SchemaChange(
                    .countChanged, subject, isLooser ? .safe : .conditional,
                    "\(subject) holds \(after.countSpelling), not \(before.countSpelling)"))
        }
        if let from = before.order, let to = after.order, translate(from, of: before.destination) != to {
            found.append(
                from == .manual
                    ? SchemaChange(
                        .orderRemoved, subject, .destructive, breaksSource: true,
                        "\(subject) is no longer ordered, which discards its order")
                    : SchemaChange(
                        .orderChanged, subject, breaksSource: to == .manual,
                        to == .manual ? "\(subject) becomes ordered" : "\(subject) is sorted differently"))
        }
        if before.deleteRule != after.deleteRule {
            found.append(
                SchemaChange(
                    .deleteRuleChanged, subject,
                    "the delete rule of \(subject) changes from \(before.deleteRule) to \(after.deleteRule)"))
        }
        if before.deletesOrphans != after.deletesOrphans {
            let tense: String = after.deletesOrphans ? "now" : "no longer"
            found.append(SchemaChange(.deleteOrphansChanged, subject, "\(subject) \(tense) deletes orphans"))
        }
        return found
    }

    private func translate(_ order: MemberOrder, of oldEntity: String) -> MemberOrder {
        guard case .sorted(let keys) = order else { return order }
        return .sorted(matching.translate(keys, of: oldEntity))
    }

    /// Two relationships that had links of their own can be paired only if they agree. An inverse that comes or goes
    /// is a change of its own.
    private func inverseChange(
        from before: Relationship, to after: Relationship, inverseOrigins: [PropertyMatch<Relationship>],
        _ subject: SchemaChange.Subject
    ) -> [SchemaChange] {
        let former: PropertyPath? = old.inverse(of: before)?.path
        if inverseOrigins.contains(where: { $0.old?.path != former }) {
            let summary: String =
                "\(subject) becomes the inverse of \(after.destination).\(after.inverse ?? ""), so the two must agree"
            return [SchemaChange(.inverseChanged, subject, .conditional, summary)]
        }
        guard let former, inverseOrigins.isEmpty, matching.newName(ofProperty: former.name, of: former.entity) != nil
        else { return [] }
        return [SchemaChange(.inverseChanged, subject, "\(subject) is no longer the inverse of \(former)")]
    }
}

extension Relationship {
    /// How many destinations one object may hold.
    package var counts: ClosedRange<Int> {
        isToMany ? minCount...max(minCount, maxCount ?? .max) : (isRequired ? 1 : 0)...1
    }

    /// Such as "exactly 1", "at most 5" or "2 to 5".
    package var countSpelling: String {
        switch (counts.lowerBound, counts.upperBound) {
        case (0, .max): "any number"
        case (let low, .max): "at least \(low)"
        case (let low, let high) where low == high: "exactly \(low)"
        case (0, let high): "at most \(high)"
        case (let low, let high): "\(low) to \(high)"
        }
    }
}
