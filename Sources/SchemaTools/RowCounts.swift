import SchemaIR
import SchemaStore

/// How many objects each entity has before a route and after it. Give it each stage of the migrator.
package struct RowCounts {
    package struct Change: Equatable {
        /// The entity's last name.
        package let entity: String
        package let before: Int
        package let after: Int

        package var text: String { "\(entity): \(before) row\(before == 1 ? "" : "s") before, \(after) after" }
    }

    private var before: [String: Int]?
    /// The entities that are gone, which may have left their names to others.
    private var removed: [Change] = []

    package init() {}

    /// For a route that has been taken, given the counts at its start.
    package init(before: [String: Int], along steps: [MigrationStep]) {
        self.before = before
        for step in steps { follow(step) }
    }

    /// The objects of each entity that can have some, without those of its descendants.
    package static func counts(in connection: Connection, layout: StoreLayout) throws -> [String: Int] {
        try counts(in: layout, asking: connection.rows)
    }

    /// The same for any store. `rows` runs a query that suits both SQLite and PostgreSQL.
    package static func counts(in layout: StoreLayout, asking rows: (SQL) throws -> [[SQLValue]]) rethrows -> [String:
        Int]
    {
        var counts: [String: Int] = layout.index.entities.filter { !$1.isAbstract }.mapValues { _ in 0 }
        for table in layout.tables where !table.isJoin {
            let entity: SQL = layout.index.hasChildren(table.name) ? .name(Column.entity) : .literal(.text(table.name))
            for row in try rows("SELECT \(entity), count(*) FROM \(name: table.name) GROUP BY 1") {
                counts[row[0].text ?? ""] = Int(row[1].integer ?? 0)
            }
        }
        return counts
    }

    package mutating func observe(_ stage: Migrator.Stage, in connection: Connection) throws {
        if case .starting(let plan) = stage, before == nil {
            before = try RowCounts.counts(in: connection, layout: plan.old)
        }
        if case .migrated(let plan) = stage { follow(plan.step) }
    }

    private mutating func follow(_ step: MigrationStep) {
        var renamed: [String: Int] = [:]
        for (entity, count) in before ?? [:] {
            if let name = step.diff.matching.entities.newNames[entity] {
                renamed[name] = count
            } else {
                removed.append(Change(entity: entity, before: count, after: 0))
            }
        }
        before = renamed
    }

    /// Takes objects that were removed on purpose out of the count.
    mutating func discount(_ counts: [String: Int]) { before = before?.merging(counts) { max(0, $0 - $1) } }

    /// The entities whose counts differ, by name.
    package func changes(in connection: Connection, layout: StoreLayout) throws -> [Change] {
        before == nil ? [] : changes(to: try RowCounts.counts(in: connection, layout: layout))
    }

    package func changes(to after: [String: Int]) -> [Change] {
        guard let before else { return [] }
        let kept: [Change] = Set(before.keys).union(after.keys).map {
            Change(entity: $0, before: before[$0] ?? 0, after: after[$0] ?? 0)
        }
        return (removed + kept).filter { $0.before != $0.after }.sorted {
            ($0.entity, $0.after) < ($1.entity, $1.after)
        }
    }
}
