import SchemaCompiler
import SchemaIR

/// Finds an unreleased migration that has to be recorded again, because the schema or OLD has moved on without it.
struct StaleMigrationCheck {
    let gate: Gate
    let old: Revision
    /// The route from `old`.
    let steps: [MigrationStep]

    private var direct: SchemaDiff {
        SchemaDiff(from: old.schema, to: gate.history.schema.recallingRenames(along: steps))
    }

    private func unreleased(_ name: String?) -> MigrationFile? {
        gate.folder.file(named: name).flatMap { gate.folder.isReleased($0) ? nil : $0 }
    }

    private func redoing(_ file: MigrationFile) -> String {
        file.name == gate.history.migrations.last?.name
            ? "record it again: \(gate.folder.command(recording: file.name, from: old.argument))"
            : "delete it and the migrations after it, and record them again"
    }

    func reportHiddenLosses() {
        for loss in HiddenLoss.all(along: steps, unlike: direct) {
            guard let file = unreleased(loss.migration),
                !file.allowed.contains(where: { $0.text == loss.change.restorationID })
            else { continue }
            gate.log.report(
                .migrationStale,
                "the schema has \(loss.successor), but the migration '\(file.name)' still discards its data: \(loss.change.summary)",
                at: file.allowed.first { $0.text == loss.change.id }?.position ?? file.source.start,
                fix:
                    "if it is meant to start empty, list \(loss.change.restorationID) under 'allow'; otherwise \(redoing(file))"
            )
        }
    }

    /// Reports a first migration whose start would take from OLD's stores something that the schema still has.
    func reportOutdatedStart() -> Bool {
        guard steps.count > 1, steps[0].migration == nil, !steps[0].uncovered.isEmpty,
            let file = unreleased(steps[1].migration?.name),
            gate.history.names.starts(with: old.applied(in: gate.history)),
            case let real = direct.changes.map(\.id),
            let change = steps[0].uncovered.first(where: { !real.contains($0.id) })
        else { return false }
        gate.log.report(
            .migrationStale,
            "the migration '\(file.name)' was recorded before \(change.subject) became what it is in \(old.label)",
            at: file.position(of: "from"), fix: redoing(file))
        return true
    }
}
