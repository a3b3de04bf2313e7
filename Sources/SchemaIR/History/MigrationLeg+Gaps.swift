extension MigrationLeg {
    /// The properties whose existing objects a change leaves without a value that they must have. For a field these
    /// are the attributes that hold its struct.
    package func unsetProperties(after change: SchemaChange) -> [PropertyPath] {
        guard change.needsValue else { return [] }
        let matching: SchemaMatching = diff.matching
        guard change.subject.section == .structs else {
            return change.doubts.prefix(1).filter { !sets($0, for: matching.formerEntities(within: $0.entity)) }
        }
        let type: ValueType = .structure(matching.structs.oldNames[change.subject.name] ?? change.subject.name)
        return matching.attributes.compactMap { match in
            guard let before = match.old?.property, let after = match.new, change.doubts.contains(after.path),
                matching.old.namedTypes(within: before.type).contains(type),
                matching.risk(from: before.type, to: after.property.type) != .destructive
            else { return nil }
            return sets(after.path, for: match.entities) ? nil : after.path
        }
    }

    /// Why it is unknown whether the store needs the migration's SQL, if the author has not said what happens then.
    package var openDoubt: String? {
        guard let migration, migration.ifUnsure == nil, let reason = standing.doubtful.values.min() else { return nil }
        return "nothing tells whether a store is before the migration '\(migration.name)' or past it: \(reason)"
    }

    fileprivate func sets(_ path: PropertyPath, for oldEntities: [String]) -> Bool {
        oldEntities.allSatisfy { expression(for: path.name, of: diff.matching.entities.translate($0)) != nil }
    }
}

extension [MigrationLeg] {
    /// The changes on a route that no object can meet, because nothing gives it the value that it must have.
    package var unmeetable: [SchemaChange] {
        var found: [SchemaChange] = []
        // The attributes that were added on the way, and are still nil in every row.
        var empty: Set<PropertyPath> = []
        for leg in self {
            // A repair may delete the objects, or fill them.
            guard leg.migration?.repairs.isEmpty != false else {
                empty = []
                continue
            }
            for match in leg.diff.matching.attributes where match.old == nil {
                if let added = match.new, added.property.defaultValue == nil { empty.insert(added.path) }
            }
            empty = empty.filter { !leg.sets($0, for: leg.diff.matching.formerEntities(within: $0.entity)) }
            found += leg.diff.changes.filter { change in
                !leg.unsetProperties(after: change).isEmpty
                    || change.kind == .madeRequired && change.subject.section == .entities
                        && change.doubts.contains(where: empty.contains)
            }
        }
        return found
    }
}
