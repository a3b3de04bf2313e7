import SchemaStore

/// Gathers the values that an `update` gives to some rows, so that they can be written as a save's are.
package struct UpdatedRows {
    /// The attributes with `onUpdate` that the rows may have, and that are not assigned.
    let stamps: [AttributeMap]
    let time: Double = Date().timeIntervalSinceReferenceDate
    private let assignments: [Assignment]
    private var rows: ChangeSet.Updates

    /// Throws if a constant, or the present time, is not valid for its attribute.
    package init(_ entity: EntityMap, setting assignments: [Assignment]) throws {
        self.assignments = assignments
        rows = ChangeSet.Updates(entity: entity, slots: assignments.map(\.attribute.slot))
        stamps = entity.table.stamps.filter { stamp in
            (entity.has(stamp) || stamp.owner.isKind(of: entity)) && !assignments.contains { $0.attribute === stamp }
        }
        for assignment in assignments {
            if case .value(let constant) = assignment.value.kind { try assignment.attribute.validate(constant) }
        }
        for stamp in stamps where !stamp.declaration.bounds.isEmpty { try stamp.validate(.real(time)) }
    }

    package var changes: ChangeSet {
        ChangeSet(updates: [rows], stamps: stamps.map { ChangeSet.Stamps(attribute: $0, keys: rows.keys) }, time: time)
    }

    /// A row that would stay as it is gets no stamp.
    mutating func add(_ key: Int64, _ new: [SQLValue], replacing old: [SQLValue]) {
        guard new != old else { return }
        rows.keys.append(key)
        rows.values += new
        rows.expected += old
    }

    /// The same, for computed values that nothing has judged yet.
    package mutating func add(_ key: Int64, validating new: [SQLValue], replacing old: [SQLValue]) throws {
        for (assignment, value) in zip(assignments, new) {
            if case .value = assignment.value.kind {} else { try assignment.attribute.validate(value) }
        }
        add(key, new, replacing: old)
    }
}
