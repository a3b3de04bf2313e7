extension SchemaDiff {
    /// The changes to enums and structs.
    func typeChanges() -> [SchemaChange] {
        let found: [SchemaChange] =
            changes(to: .enums, matching.enums.pairs(old: old.schema.enums, new: new.schema.enums), inside: caseChanges)
            + changes(
                to: .structs, matching.structs.pairs(old: old.schema.structs, new: new.schema.structs),
                inside: fieldChanges)
        guard found.contains(where: { $0.risk != .safe }) else { return found }
        var holders: [ValueType: [PropertyPath]] = [:]
        for match in matching.attributes where match.old != nil {
            guard let holder = match.new else { continue }
            for type in new.namedTypes(within: holder.property.type) where holders[type]?.contains(holder.path) != true
            {
                holders[type, default: []].append(holder.path)
            }
        }
        return found.map { change in
            guard change.risk != .safe else { return change }
            let isEnum: Bool = change.subject.section == .enums
            let names: NameMap = isEnum ? matching.enums : matching.structs
            let name: String = change.kind.isRemoval ? names.translate(change.subject.name) : change.subject.name
            var change: SchemaChange = change
            change.propertiesToCheck = holders[isEnum ? .enumeration(name) : .structure(name)] ?? []
            // No store has a value of a type that no attribute held.
            if change.propertiesToCheck.isEmpty { (change.risk, change.needsValue) = (.safe, false) }
            return change
        }
    }

    /// Removing a type loses nothing by itself: the attributes that held it have changes of their own.
    private func changes<Item: Declaration>(
        to section: SchemaChange.Subject.Section, _ pairs: [(old: Item?, new: Item?)],
        inside: (Item, Item) -> [SchemaChange]
    ) -> [SchemaChange] {
        pairs.flatMap { before, after -> [SchemaChange] in
            let subject: SchemaChange.Subject = SchemaChange.Subject(section, after?.name ?? before?.name ?? "")
            let title: String = "\(section == .enums ? "enum" : "struct") \(subject)"
            guard let before else { return [SchemaChange(.typeAdded, subject, "\(title) is added")] }
            guard let after else {
                return [SchemaChange(.typeRemoved, subject, breaksSource: true, "\(title) is removed")]
            }
            return nameChange(.typeRenamed, subject, from: before, to: after) + inside(before, after)
        }
    }

    private func caseChanges(from oldEnum: EnumType, to newEnum: EnumType) -> [SchemaChange] {
        let names: NameMap = matching.cases(of: oldEnum.name)
        let added: [String] = newEnum.cases.map(\.name).filter { names.oldNames[$0] == nil }
        return names.pairs(old: oldEnum.cases, new: newEnum.cases).flatMap { before, after -> [SchemaChange] in
            guard let after else {
                let subject: SchemaChange.Subject = SchemaChange.Subject(.enums, oldEnum.name, before?.name)
                var change: SchemaChange = SchemaChange(
                    .caseRemoved, subject, .conditional, breaksSource: true,
                    "case \(subject) is removed, so no object may hold it")
                change.possibleNewNames = added
                return [change]
            }
            let subject: SchemaChange.Subject = SchemaChange.Subject(.enums, newEnum.name, after.name)
            // A switch that was exhaustive no longer is.
            guard let before else {
                return [SchemaChange(.caseAdded, subject, breaksSource: true, "case \(subject) is added")]
            }
            guard names.oldNames[after.name] == before.name else { return [merge(of: before.name, into: subject)] }
            return nameChange(.caseRenamed, subject, from: before, to: after)
        } + orderChange(from: oldEnum, to: newEnum, names)
    }

    /// A case that is added or removed leaves the others as they compare.
    private func orderChange(from oldEnum: EnumType, to newEnum: EnumType, _ names: NameMap) -> [SchemaChange] {
        let before: [String]? = oldEnum.ranking?.filter { names.oldNames[names.translate($0)] == $0 }
        let after: [String]? = newEnum.ranking?.compactMap { names.oldNames[$0] }
        if before == after { return [] }
        let order: String = newEnum.ranking?.joined(separator: " < ") ?? "by its stored names"
        return [
            SchemaChange(
                .orderChanged, SchemaChange.Subject(.enums, newEnum.name), breaksSource: after == nil,
                "enum \(newEnum.name) now sorts \(order)")
        ]
    }

    /// Objects that differed only in the two cases become duplicates, where a unique constraint covers the enum.
    private func merge(of former: String, into subject: SchemaChange.Subject) -> SchemaChange {
        let isKey: Bool = new.schema.entities.contains { entity in
            entity.uniques.joined().contains {
                new.attribute(at: PropertyPath(entity.name, $0))?.type.unwrapped == .enumeration(subject.name)
            }
        }
        var change = SchemaChange(
            .caseRenamed, subject, isKey ? .conditional : .safe, breaksSource: true,
            "case \(former) is merged into \(subject)" + (isKey ? ", so no unique key may differ only in the two" : ""))
        change.keys = [former]
        return change
    }

    private func fieldChanges(from oldStruct: StructType, to newStruct: StructType) -> [SchemaChange] {
        let pairs: [(old: Attribute?, new: Attribute?)] = matching.fields(of: oldStruct.name)
        return pairs.flatMap { before, after -> [SchemaChange] in
            guard let after else {
                guard let before else { return [] }
                let subject: SchemaChange.Subject = SchemaChange.Subject(.structs, oldStruct.name, before.name)
                var change: SchemaChange = SchemaChange(
                    .fieldRemoved, subject, .destructive, breaksSource: true,
                    "field \(subject) is removed, with its values")
                let alike: [Attribute] = pairs.compactMap { $0.old == nil ? $0.new : nil }
                    .filter { matching.risk(from: before.type, to: $0.type) != .destructive }
                change.possibleNewNames = alike.map(\.name)
                return [change]
            }
            let subject: SchemaChange.Subject = SchemaChange.Subject(.structs, newStruct.name, after.name)
            guard let before else { return [addition(.fieldAdded, of: after, subject)] }
            return nameChange(.fieldRenamed, subject, from: before, to: after)
                + valueChanges(from: before, to: after, subject)
        }
    }
}
