extension Schema {
    /// Lets this schema claim what a store that is ahead of it has renamed since, by adding the later names as former
    /// ones. Names that `base` has are left alone: those are for the migration to keep or remove.
    func undoingRenames(in stored: Schema, except base: Schema? = nil) -> Schema {
        var result: Schema = self
        result.enums = claim(stored.enums, for: enums, except: base?.enums) { type, before, recorded in
            type.cases = claim(before.cases, for: type.cases, except: recorded?.cases)
        }
        result.structs = claim(stored.structs, for: structs, except: base?.structs) { type, before, recorded in
            type.fields = claim(before.fields, for: type.fields, except: recorded?.fields)
        }
        result.entities = claim(stored.entities, for: entities, except: base?.entities) { entity, before, recorded in
            entity.attributes = claim(before.attributes, for: entity.attributes, except: recorded?.attributes)
            entity.relationships = claim(
                before.relationships, for: entity.relationships, except: recorded?.relationships)
        }
        return result
    }
}

private func claim<Item: Declaration>(
    _ stored: [Item], for items: [Item], except recorded: [Item]?,
    inside: (inout Item, Item, Item?) -> Void = { _, _, _ in }
) -> [Item] {
    let direct: NameMap = NameMap(old: stored, new: items)
    let (storedByName, recordedByName): ([String: Item], [String: Item]) = (stored.byName(), recorded?.byName() ?? [:])
    let spare: [Item] = stored.filter { direct.newNames[$0.name] == nil && recordedByName[$0.name] == nil }
    return items.map { original in
        var item: Item = original
        var counterpart: Item? = direct.oldNames[item.name].flatMap { storedByName[$0] }
        if counterpart == nil, let later = spare.first(where: { $0.naming.renamedFrom.contains(item.name) }) {
            item.naming.renamedFrom.append(later.name)
            counterpart = later
        }
        if let counterpart { inside(&item, counterpart, recordedByName[counterpart.name]) }
        return item
    }
}
