import SchemaIR

/// What a store says that it is, and what a release with another schema has to do about it. It holds for any kind of store.
package struct StoredSchema: Equatable {
    package let schema: Schema
    private let migrations: [String]
    /// How messages name the store.
    private let place: String

    package init(_ schema: Schema, migrations: [String], at place: String) {
        (self.schema, self.migrations, self.place) = (schema, migrations, place)
    }

    /// False if the store is a newer release's, and this one can share it. Throws if this release may not migrate it.
    package func isOutdated(for history: SchemaHistory, mayMigrate: Bool) throws -> Bool {
        let known: [String] = history.names
        if let unknown = migrations.first(where: { !known.contains($0) }) {
            throw StoreError(newer: place, "it has had the migration '\(unknown)'")
        }
        if Set(migrations) == Set(known),
            mayMigrate ? history.schema.leavesAlone(storeOf: schema) : history.schema.canShare(storeOf: schema)
        {
            return false
        }
        if let version = schema.version, version > history.schema.version ?? 0 {
            let sharing: String =
                schema.promisesStore(to: history.schema)
                ? ", and changes that this release cannot share"
                : schema.minVersion.map { " and minVersion \($0)" } ?? ""
            throw StoreError(newer: place, "its schema has version \(version)\(sharing)")
        }
        if let lacking = history.migrations.flatMap(\.retired).last(where: { !migrations.contains($0) }) {
            throw StoreError(
                .storeIsTooOld,
                "\(place) is too old: it has not had the migration '\(lacking)', which this release has retired. "
                    + "Open it first with a release that has that migration.")
        }
        guard mayMigrate else {
            throw StoreError(.migrationRequired, "\(place) was written by another release, and has to be migrated")
        }
        return true
    }

    /// The steps to the history's schema. Throws a `MigrationRefusal` if the schemas alone rule them out.
    package func route(through history: SchemaHistory, allowsDestructive: Bool) throws -> [MigrationStep] {
        let steps: [MigrationStep] = history.route(from: schema, applied: Set(migrations))
        if let obstacle = steps.compactMap(\.applicability.obstacle).first {
            throw MigrationRefusal(obstacle: obstacle)
        }
        let uncovered: [SchemaChange] = allowsDestructive ? [] : steps.flatMap(\.uncovered)
        guard uncovered.isEmpty else { throw MigrationRefusal(uncovered: uncovered) }
        return steps
    }
}

extension StoreError {
    package init(newer place: String, _ reason: String) {
        self.init(.storeIsNewer, "\(place) was written by a newer release: \(reason). Open it with that one.")
    }

    package init(altered differences: [String], at place: String) {
        self.init(
            .storeWasAltered,
            "\(place) was not migrated, because its tables were altered by hand: " + differences.joined(separator: "; ")
                + ". Undo that first.")
    }

    package init(_ refusal: MigrationRefusal, of place: String) {
        self.init(
            .migrationRefused, "\(place) was not migrated: \(refusal)", entity: refusal.entity,
            property: refusal.property)
    }
}

extension NameMap {
    /// Brings up to date a list of the present entities under each name that they once had.
    package func formerNames(after before: [String: [String]]) -> [String: [String]] {
        var names: [String: [String]] = before.mapValues { $0.compactMap { newNames[$0] } }
        for (former, present) in newNames where former != present { names[former, default: []].append(present) }
        return names.filter { !$1.isEmpty }.mapValues { Array(Set($0)).alphabetical() }
    }
}
