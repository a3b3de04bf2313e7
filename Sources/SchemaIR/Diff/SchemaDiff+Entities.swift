extension SchemaDiff {
    func entityChanges() -> [SchemaChange] {
        let pairs: [(old: Entity?, new: Entity?)] = matching.entities.pairs(
            old: old.schema.entities, new: new.schema.entities)
        var addedByShape: [[String]: [String]] = [:]
        for case (nil, let entity?) in pairs {
            addedByShape[entity.attributes.map(\.name).alphabetical(), default: []].append(entity.name)
        }
        return pairs.flatMap { before, after -> [SchemaChange] in
            let subject: SchemaChange.Subject = SchemaChange.Subject(.entities, after?.name ?? before?.name ?? "")
            guard let before else { return [SchemaChange(.entityAdded, subject, "entity \(subject) is added")] }
            guard let after else {
                var change: SchemaChange = SchemaChange(
                    .entityRemoved, subject, before.isAbstract ? .safe : .destructive, breaksSource: true,
                    "entity \(subject) is removed" + (before.isAbstract ? "" : ", with its objects"))
                change.possibleNewNames = addedByShape[before.attributes.map(\.name).alphabetical()] ?? []
                change.propertiesToCheck =
                    before.parent == nil && !old.hasChildren(before.name) ? [] : holders(of: before)
                return [change]
            }
            return nameChange(.entityRenamed, subject, from: before, to: after)
                + traitChanges(from: before, to: after, subject) + transientChanges(from: before, to: after)
        }
    }

    /// The relationships that stay, and that lose members when an entity's objects go.
    private func holders(of removed: Entity) -> [PropertyPath] {
        matching.relationships.compactMap { match in
            match.old.flatMap { old.entity(removed.name, isKindOf: $0.property.destination) ? match.new?.path : nil }
        }
    }

    private func traitChanges(from before: Entity, to after: Entity, _ subject: SchemaChange.Subject) -> [SchemaChange]
    {
        var found: [SchemaChange] = []
        if before.parent.map({ matching.entities.newNames[$0] ?? "" }) != after.parent {
            found.append(
                SchemaChange(
                    .parentChanged, subject, .conditional, breaksSource: before.parent != nil,
                    "\(subject) inherits from \(after.parent ?? "nothing"), not from \(before.parent ?? "nothing")"))
        }
        if before.isAbstract != after.isAbstract {
            found.append(
                SchemaChange(
                    .abstractChanged, subject, after.isAbstract ? .conditional : .safe, breaksSource: after.isAbstract,
                    after.isAbstract
                        ? "\(subject) becomes abstract, so it may have no objects of its own"
                        : "\(subject) is no longer abstract"))
        }
        if before.hasSnapshot != after.hasSnapshot {
            found.append(
                SchemaChange(
                    .snapshotChanged, subject, breaksSource: before.hasSnapshot,
                    "\(subject).Snapshot is \(after.hasSnapshot ? "added" : "removed")"))
        }
        return found
    }

    private func transientChanges(from before: Entity, to after: Entity) -> [SchemaChange] {
        let (from, to): ([Attribute], [Attribute]) = (
            before.attributes.filter(\.isTransient), after.attributes.filter(\.isTransient)
        )
        if from.isEmpty && to.isEmpty { return [] }
        return NameMap(old: from, new: to).pairs(old: from, new: to).compactMap { was, now in
            let isSame: Bool =
                was?.swiftName == now?.swiftName && was.map { matching.translate($0.type) } == now?.type
            if isSame && was?.defaultValue == now?.defaultValue && was?.bounds == now?.bounds { return nil }
            let subject: SchemaChange.Subject = SchemaChange.Subject(.entities, after.name, now?.name ?? was?.name)
            let isStoredNow: Bool = after.attributes.contains { $0.name == was?.name && $0.type == was?.type }
            return SchemaChange(
                .transientChanged, subject,
                breaksSource: (was != nil && !isSame && !isStoredNow) || now?.lacksInitialValue == true,
                "transient \(subject) is \(was == nil ? "added" : now == nil ? "removed" : "changed")")
        }
    }

    func attributeChanges() -> [SchemaChange] {
        let added: [String: [Attribute]] = additions(in: matching.attributes)
        return matching.attributes.flatMap { match -> [SchemaChange] in
            if match.isUntouched, match.old?.property.type.scalar != nil { return [] }
            guard let after = match.new else {
                return removal(.attributeRemoved, match, effect: "with its values", candidates: added) {
                    matching.risk(from: $0.type, to: $1.type) != .destructive
                }
            }
            let subject: SchemaChange.Subject = SchemaChange.Subject(after.path)
            guard let before = match.old else {
                return requiringCheck(
                    of: after.path,
                    [addition(.attributeAdded, of: after.property, subject, scope: scope(ofAddition: match))])
            }
            if before == after, after.property.type.scalar != nil { return move(from: before, to: after) }
            return nameChange(.attributeRenamed, subject, from: before.property, to: after.property)
                + move(from: before, to: after)
                + requiringCheck(of: after.path, valueChanges(from: before.property, to: after.property, subject))
        }
    }

    /// Names the entities that gain a property, if others have it already.
    func scope<Property>(ofAddition match: PropertyMatch<Property>) -> String {
        guard let owner = match.new?.owner, !Set(match.entities).isSuperset(of: matching.formerEntities(within: owner))
        else { return "" }
        return " to " + match.entities.map(matching.entities.translate).joined(separator: ", ")
    }

    /// The properties that each old entity gains.
    func additions<Property>(in matches: [PropertyMatch<Property>]) -> [String: [Property]] {
        var added: [String: [Property]] = [:]
        for match in matches where match.old == nil {
            guard let property = match.new?.property else { continue }
            for entity in match.entities { added[entity, default: []].append(property) }
        }
        return added
    }

    func removal<Property>(
        _ kind: SchemaChange.Kind, _ match: PropertyMatch<Property>, effect: String,
        candidates: [String: [Property]], areAlike: (Property, Property) -> Bool
    ) -> [SchemaChange] {
        guard let before = match.old else { return [] }
        let keepers: [String] = old.concreteFamily(of: before.owner)
            .filter { matching.newName(ofProperty: before.property.name, of: $0) != nil }
        let scope: String = keepers.isEmpty ? "" : " from " + match.entities.joined(separator: ", ")
        // An entity that is abstract on either side has no objects to lose what moves down to its descendants.
        // A plain removal stays destructive, for the stores of releases in which it had objects.
        let isEmpty: Bool = match.entities.allSatisfy { name in
            let family: [Entity] = new.family(of: matching.entities.translate(name))
            return (old.entities[name]?.isAbstract == true || family.first?.isAbstract == true)
                && family.contains { $0.storedPropertyNames.contains(before.property.name) }
        }
        var change: SchemaChange = SchemaChange(
            kind, SchemaChange.Subject(before.path), isEmpty ? .safe : .destructive, breaksSource: true,
            "\(before.path) is removed\(scope)\(isEmpty ? "" : ", \(effect)")")
        let alike: [Property] = (match.entities.first.flatMap { candidates[$0] } ?? [])
            .filter { $0.name != before.property.name && areAlike(before.property, $0) }
        change.possibleNewNames = alike.map(\.name)
        return [change]
    }

    func move<Property>(from before: Owned<Property>, to after: Owned<Property>) -> [SchemaChange] {
        let owner: String? = matching.entities.newNames[before.owner]
        guard owner != after.owner else { return [] }
        let movesUp: Bool = owner.map { new.entity($0, isKindOf: after.owner) } ?? false
        return [
            SchemaChange(
                .propertyMoved, SchemaChange.Subject(after.path), breaksSource: !movesUp,
                "\(after.path) moves here from \(before.owner)")
        ]
    }

    /// Marks the property's rows to be checked for each change that is not safe.
    func requiringCheck(of path: PropertyPath, _ changes: [SchemaChange]) -> [SchemaChange] {
        changes.map { change in
            var change: SchemaChange = change
            if change.risk != .safe { change.propertiesToCheck.append(path) }
            return change
        }
    }
}
