import SchemaIR

/// A cascade through which the objects of a removed entity own objects that stay.
package struct Ownership: Sendable {
    /// The removed entity.
    package let entity: String
    /// The relationship, which it may inherit.
    package let side: Owned<Relationship>
    /// The old names of the owned entities that stay.
    package let owned: [String]

    /// What a migration's `cascade` calls it.
    package var key: String { PropertyPath(entity, side.property.name).description }

    package var summary: String {
        "\(entity) is removed, and its objects own the \(owned.joined(separator: " and ")) objects in \(key)"
    }
}

extension MigrationStep {
    package var ownerships: [Ownership] {
        let matching: SchemaMatching = diff.matching
        return diff.changes.filter { $0.kind == .entityRemoved && $0.risk == .destructive }.flatMap { change in
            matching.old.relationships(of: change.subject.name).compactMap { side in
                let owned: [String] = matching.old.concreteFamily(of: side.property.destination)
                    .filter { matching.entities.newNames[$0] != nil }
                guard side.property.deleteRule == .cascade, !owned.isEmpty else { return nil }
                return Ownership(entity: change.subject.name, side: side, owned: owned)
            }
        }
    }

    /// Whether the migration's own SQL may deal with the owned objects: a repair names their table, or a `set` gives
    /// them another owner.
    package func hasSQL(for ownership: Ownership) -> Bool {
        guard let migration else { return false }
        let table = SchemaChange.Subject(.entities, diff.matching.old.root(of: ownership.side.property.destination))
        return givesNewOwner(ownership) || SQLReading.all(in: migration).contains { $0.key == nil && $0.reads(table) }
    }

    /// Whether `set` gives the owned objects their owner.
    package func givesNewOwner(_ ownership: Ownership) -> Bool {
        guard let inverse = diff.matching.old.inverse(of: ownership.side.property)?.path else { return false }
        return diff.matching.relationships.contains { $0.old?.path == inverse && $0.new.map { sets($0.path) } == true }
    }
}
