extension Schema {
    /// Lets this schema claim what a store that is ahead of it has renamed since, by adding the later names as former
    /// ones. Names that `base` has are left alone: those are for the migration to keep or remove.
    package func undoingRenames(in stored: Schema, except base: Schema? = nil) -> Schema {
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

// Otherwise an app has a copy of this for each kind of declaration.
@inline(never)
@_semantics("optimize.sil.specialize.generic.never")
private func claim<Item: Declaration>(
    _ stored: [Item], for items: [Item], except recorded: [Item]?,
    inside: (inout Item, Item, Item?) -> Void = { _, _, _ in }
) -> [Item] {
    if stored == items { return items }
    let claims = Claims(on: stored.map(\.naming), by: items.map(\.naming), except: recorded?.map(\.name) ?? [])
    var result: [Item] = items
    for (offset, places) in claims.counterparts.enumerated() {
        if claims.namings[offset] != items[offset].naming { result[offset].naming = claims.namings[offset] }
        if let place = places.stored, stored[place] != items[offset] {
            inside(&result[offset], stored[place], places.recorded.flatMap { recorded?[$0] })
        }
    }
    return result
}

/// The part of `claim` that needs only names, so that an app has one copy of it.
private struct Claims {
    /// Those of the items, with the store's later names among their former ones.
    private(set) var namings: [Naming]
    /// For each item, the places of what it stands for.
    private(set) var counterparts: [(stored: Int?, recorded: Int?)] = []

    init(on stored: [Naming], by items: [Naming], except recorded: [String]) {
        let direct = NameMap(old: stored, new: items)
        let (storedPlaces, recordedPlaces): ([String: Int], [String: Int]) = (
            stored.map(\.name).places, recorded.places
        )
        namings = items
        var spare: [Naming] = stored.filter { direct.newNames[$0.name] == nil && recordedPlaces[$0.name] == nil }
        var open: Set<String> = spare.isEmpty ? [] : Set(items.map(\.name).filter { direct.oldNames[$0] ?? $0 == $0 })
        while !spare.isEmpty {
            let later: Naming = spare.removeFirst()
            guard let former = later.renamedFrom.last(where: open.contains),
                let offset = namings.firstIndex(where: { $0.name == former })
            else { continue }
            namings[offset].renamedFrom.append(later.name)
            open.remove(former)
            // What has taken the name since may be another of these items, renamed in its turn.
            if direct.oldNames[former] != nil, recordedPlaces[former] == nil, let successor = storedPlaces[former] {
                spare.append(stored[successor])
            }
        }
        let names: NameMap = namings == items ? direct : NameMap(old: stored, new: namings)
        counterparts = items.map { item in
            names.oldNames[item.name].map { (storedPlaces[$0], recordedPlaces[$0]) } ?? (nil, nil)
        }
    }
}

extension Schema {
    /// This schema with the names that its declarations had in the first of `stages` among their former ones, so that a
    /// comparison with that one sees the renames which only the later stages remember. The stages are oldest first.
    package func recallingRenames(through stages: [Schema]) -> Schema {
        var result: Schema = self
        result.enums = recall(enums, from: stages.map(\.enums)) {
            $0.cases = recall(merges: recall($0.cases, from: $1.map(\.cases)), from: $1.map(\.cases))
        }
        result.structs = recall(structs, from: stages.map(\.structs)) {
            $0.fields = recall($0.fields, from: $1.map(\.fields))
        }
        result.entities = recall(entities, from: stages.map(\.entities)) { entity, earlier in
            entity.attributes = recall(entity.attributes, from: earlier.map(\.attributes))
            entity.relationships = recall(entity.relationships, from: earlier.map(\.relationships))
        }
        return result
    }
}

/// Follows each item back through the stages, which are given oldest first.
@inline(never)
@_semantics("optimize.sil.specialize.generic.never")
private func recall<Item: Declaration>(
    _ items: [Item], from stages: [[Item]], inside: (inout Item, [Item]) -> Void = { _, _ in }
) -> [Item] {
    var result: [Item] = items
    for (offset, places) in lines(through: stages.map { $0.map { $0.naming } } + [items.map { $0.naming }]) {
        let line: [Item] = places.indices.map { stages[$0][places[$0]] }
        if let first = line.first?.name, first != items[offset].name { result[offset].naming.renamedFrom.append(first) }
        if line.contains(where: { $0 != items[offset] }) { inside(&result[offset], line) }
    }
    return result
}

/// For each item of the last stage that all the others have, its place in each of those.
private func lines(through stages: [[Naming]]) -> [(offset: Int, places: [Int])] {
    var lines: [(offset: Int, places: [Int])] = stages[stages.count - 1].indices.map { ($0, []) }
    for stage in stages.indices.dropLast().reversed() {
        let names = NameMap(old: stages[stage], new: stages[stage + 1])
        let places: [String: Int] = stages[stage].map(\.name).places
        lines = lines.compactMap { line in
            names.oldNames[stages[stage + 1][line.places.first ?? line.offset].name].flatMap { places[$0] }
                .map { (line.offset, [$0] + line.places) }
        }
    }
    return lines
}

/// Follows each case of the first stage forward, since going back finds only one of those that were merged.
private func recall(merges cases: [EnumType.Case], from stages: [[EnumType.Case]]) -> [EnumType.Case] {
    let maps: [NameMap] = zip(stages, stages.dropFirst() + [cases]).map { NameMap(cases: $0, new: $1) }
    var result: [EnumType.Case] = cases
    for former in stages.first?.map(\.name) ?? [] {
        let name: String? = maps.reduce(former) { name, map in name.flatMap { map.newNames[$0] } }
        guard name != former, let offset = cases.firstIndex(where: { $0.name == name }),
            !cases[offset].naming.renamedFrom.contains(former)
        else { continue }
        result[offset].naming.renamedFrom.insert(former, at: 0)
    }
    return result
}
