import SchemaCompiler
import SchemaIR

/// Data that a migration discards, though the schemas before and after the route both have a place for it.
///
/// Say that an author renames `Task` to `Todo`, records that as a removal, and only then writes `renamedFrom: Task`. The two
/// schemas show a rename, and the migration still deletes every task.
package struct HiddenLoss {
    /// As the migration has it.
    package let change: SchemaChange
    package let migration: String
    /// What seems to hold the data now.
    package let successor: SchemaChange.Subject

    /// `direct` compares the route's two ends.
    package static func all(along steps: [MigrationStep], unlike direct: @autoclosure () -> SchemaDiff) -> [HiddenLoss]
    {
        var losses: [(change: SchemaChange, migration: String, origin: SchemaChange.Subject)] = []
        for (offset, step) in steps.enumerated() {
            guard let migration = step.migration else { continue }
            let sets: [SQLReading] = SQLReading.all(in: migration).filter { $0.key != nil }
            for change in step.diff.changes where change.discardsSomethingWhole {
                let own: SchemaChange.Subject? =
                    change.kind.isRemoval ? change.subject : step.diff.matching.formerly(change.subject)
                let origin: SchemaChange.Subject? = steps[..<offset].reversed().reduce(own) {
                    $0.flatMap($1.diff.matching.formerly)
                }
                // What a `set` reads, it carries over.
                guard let own, let origin, own.member == nil || !sets.contains(where: { $0.reads(own) }) else {
                    continue
                }
                losses.append((change, migration.name, origin))
            }
        }
        if losses.isEmpty { return [] }
        let diff: SchemaDiff = direct()
        return losses.compactMap { change, migration, origin in
            let successor: SchemaChange.Subject = diff.matching.translate(origin)
            guard diff.matching.formerly(successor) == origin,
                !diff.changes.contains(where: { $0.risk == .destructive && [origin, successor].contains($0.subject) })
            else { return nil }
            return HiddenLoss(change: change, migration: migration, successor: successor)
        }
    }
}
