import SchemaCompiler
import SchemaIR
import SchemaSQL

/// Checks that a schema which lists `postgres` in its `stores` can be kept there.
struct PostgresCheck {
    let gate: Gate

    private var isListed: Bool { gate.history.schema.stores.contains(.postgres) }

    func checkLimits() {
        guard isListed else { return }
        let layout = StoreLayout(gate.history.schema)
        for finding in layout.postgresLimitFindings() + layout.postgresWidthFindings() {
            let (rule, fix): (Rule, String) = advice(for: finding.kind)
            guard !gate.map.isSilent(about: rule, at: finding.subject.name) else { continue }
            gate.log.report(rule, finding.message, at: gate.map.position(of: finding.subject), fix: fix)
        }
    }

    /// A migration that was recorded on a branch without `postgres` still runs on the stores of a revision that has it.
    func checkMigrations(since old: Revision, applied: [String]) {
        guard isListed, old.schema.stores.contains(.postgres) else { return }
        for file in gate.folder.files where !applied.contains(file.name) {
            file.checkPostgresSQL(isRequired: true, log: gate.log)
        }
    }

    private func advice(for kind: PostgresFinding.Kind) -> (rule: Rule, fix: String) {
        let split: String = "group attributes into structs, or move some to a related entity"
        return switch kind {
        case .columns: (.postgresLimit, "\(split); a Date takes two columns, and so does a String with 'ignoring'")
        case .indexColumns:
            (.postgresLimit, "use fewer keys; a Date takes two columns, and a plain index needs one more")
        case .defaultValue: (.postgresDefault, "choose another default")
        case .rowWidth:
            (.postgresRowWidth, "\(split); if no row has that many values, add 'silence: \(Rule.postgresRowWidth.id)'")
        }
    }
}
