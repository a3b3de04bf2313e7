import SchemaIR

/// Checks that a migration file makes each decision that its step calls for, and no other.
struct DecisionCheck {
    private let file: MigrationFile
    private let step: MigrationStep
    private let log: DiagnosticLog
    /// The command that records it again.
    private let command: String

    init(of file: MigrationFile, in folder: MigrationFolder, log: DiagnosticLog) {
        self.file = file
        self.log = log
        step = MigrationStep(from: file.from, to: file.to, migration: file.migration)
        command = folder.command(recording: file.name)
    }

    func run() {
        let errors: Int = log.errorCount
        checkAllowed()
        checkValues()
        checkAssumed()
        checkCascades()
        // A migration from before the schema listed PostgreSQL never runs there, since a new store is marked as having had it.
        file.checkPostgresSQL(isRequired: file.to.stores.contains(.postgres), log: log)
        guard log.errorCount == errors else { return }
        for change in step.uncovered {
            log.report(
                .migrationUndecided, "this migration does not allow \(change.id): \(change.summary)",
                at: file.position(of: "allow"), fix: "list it under 'allow', or change the schema and run: \(command)")
        }
        // Format 1 asked for neither of these, so there they are left to the checks against a release that lacks the step.
        guard step.migration?.format != 1 else { return }
        for ownership in step.ownerships where !file.decides(ownership) && !step.hasSQL(for: ownership) {
            log.report(undecided: ownership, in: file)
        }
        guard log.errorCount == errors else { return }
        for change in step.conditionalChanges where step.decision(on: change) == nil {
            log.report(undecided: change, id: change.id, in: file)
        }
    }

    private func checkAllowed() {
        // Removing a field of a struct that nothing holds loses nothing, yet another branch's stores may hold it.
        let ids: [String] =
            step.diff.changes.filter { $0.risk == .destructive || $0.subject.section == .structs }.map(\.id)
            + step.diff.changes.filter(\.discardsSomethingWhole).map(\.restorationID)
        for decision in file.allowed {
            if decision.isOpen {
                log.report(
                    .migrationUndecided, "nobody has decided to allow \(decision.id)", at: decision.position,
                    fix: "delete 'TODO' to accept the loss, or change the schema and run: \(command)")
            } else if !ids.contains(decision.text) {
                log.report(
                    .migrationDecision, "\(decision.text.quotedForMessage) is no destructive change of this migration",
                    at: decision.position, fix: log.suggestion(for: decision.text, among: ids, otherwise: "remove it"))
            }
        }
    }

    private func checkValues() {
        let matching: SchemaMatching = step.diff.matching
        for decision in file.values {
            if !matching.settableKeys(of: String(decision.key.prefix { $0 != "." })).contains(decision.key) {
                log.report(
                    .migrationDecision,
                    "\(decision.key.quotedForMessage) is no stored attribute or to-one of an entity that had objects",
                    at: decision.position,
                    fix: log.suggestion(
                        for: decision.key,
                        among: matching.new.schema.entities.map(\.name).flatMap(matching.settableKeys),
                        otherwise: "write 'Entity.property', as they are called after this migration"))
            } else if decision.isOpen {
                log.report(
                    .migrationUndecided, "nobody has decided what \(decision.key) is set to", at: decision.position,
                    fix:
                        "replace TODO with an SQL expression over the old row; text goes in quotes twice, as in \"'none'\""
                )
            }
        }
    }

    private func checkAssumed() {
        let sql: [String] =
            file.values.map { Assumption.id(ofSet: $0.key) } + (file.repairs.isEmpty ? [] : [Assumption.repair])
        let ids: [String] = step.diff.changes.map(\.id) + sql
        for decision in file.assumed {
            if decision.isOpen {
                // A `set` or a `repair` answers it too, and then the mark may stay.
                guard let change = step.conditionalChanges.first(where: { $0.id == decision.id }),
                    step.decision(on: change) == nil
                else { continue }
                log.report(
                    .migrationUndecided,
                    "nobody has decided what happens to the rows that break \(change.id): \(change.summary)",
                    at: decision.position,
                    fix:
                        "write a 'repair' or a 'set' that mends them; or delete 'TODO' if no user's store has such rows"
                )
            } else if !ids.contains(decision.text), !isConstraint(decision.text) {
                log.report(
                    .migrationDecision, "\(decision.text.quotedForMessage) is no change or SQL of this migration",
                    at: decision.position, fix: log.suggestion(for: decision.text, among: ids, otherwise: "remove it"))
            } else if file.tests.isEmpty, let key = step.sql(excusedBy: decision.text).first {
                log.report(
                    .migrationUndecided,
                    "\(key == Assumption.repair ? "the repairs are" : "the 'set' of \(key) is") assumed to suit real rows, and no test shows it",
                    at: decision.position, fix: "add a test, as in: \(Assumption.exampleTest)")
            }
        }
    }

    /// Whether an id may be that of an earlier change, which a store that skipped its release meets only now.
    private func isConstraint(_ id: String) -> Bool {
        let parts: [String] = id.split { ":.(+)".contains($0) }.map(String.init)
        guard parts.count > 1, let kind = SchemaChange.Kind(rawValue: parts[0]) else { return false }
        let index: SchemaIndex = step.diff.matching.new
        let members: [String] =
            index.numberedProperties(of: parts[1]) + (index.structs[parts[1]]?.fields.map(\.name) ?? [])
        return kind == .caseRemoved || kind == .caseRenamed
            ? index.enums[parts[1]] != nil
            : (index.entities[parts[1]] != nil || !members.isEmpty) && parts.dropFirst(2).allSatisfy(members.contains)
    }

    private func checkCascades() {
        let ownerships: [Ownership] = file.cascades.isEmpty ? [] : step.ownerships
        for decision in file.cascades {
            guard let ownership = ownerships.first(where: { $0.key == decision.key }) else {
                log.report(
                    .migrationDecision,
                    "\(decision.key.quotedForMessage) is no cascade of an entity that this migration removes",
                    at: decision.position,
                    fix: log.suggestion(for: decision.key, among: ownerships.map(\.key), otherwise: "remove it"))
                continue
            }
            guard decision.isOpen, !step.hasSQL(for: ownership) else { continue }
            log.report(
                .migrationUndecided, "nobody has decided what becomes of them: \(ownership.summary)",
                at: decision.position,
                fix:
                    "replace TODO with 'delete' to delete them, as the app would, or with 'keep' to leave them with no owner"
            )
        }
    }
}

extension DiagnosticLog {
    /// Reports a conditional change that a migration should decide. `id` is what the change is called there.
    package func report(undecided change: SchemaChange, id: String, since origin: String? = nil, in file: MigrationFile)
    {
        report(
            .conditionalChange,
            change.refusal(as: id, since: origin),
            at: file.position(of: change.needsValue ? "set" : "assume"),
            fix:
                "write a 'set' or a 'repair' that mends such rows; or, if no user's store has any, add: assume: [\(YAMLText.identifier(id))]"
        )
    }

    package func report(undecided ownership: Ownership, in file: MigrationFile) {
        report(
            .migrationUndecided, "this migration does not say what becomes of them: \(ownership.summary)",
            at: file.allowed.first { $0.text == "entity-removed:\(ownership.entity)" }?.position ?? file.source.start,
            fix: "to delete them, as the app would, add: cascade: { \(YAMLText.scalar(ownership.key)): delete }; "
                + "to leave them with no owner, write 'keep' there")
    }
}

extension SchemaMatching {
    /// What `set` can name: an entity's stored attributes and to-ones, if it may have objects already.
    fileprivate func settableKeys(of entity: String) -> [String] {
        if formerEntities(within: entity).isEmpty { return [] }
        return
            (new.storedAttributes(of: entity).map(\.property.name)
            + new.relationships(of: entity).filter { !$0.property.isToMany }.map(\.property.name))
            .map { PropertyPath(entity, $0).description }
    }
}

extension SchemaChange {
    /// What a conditional change with no decision does to a store. `origin` names the store's revision.
    package func refusal(as id: String, since origin: String?) -> String {
        let store: String = "a store" + (origin.map { " of \($0)" } ?? "")
        return needsValue
            ? "\(store) would be refused, because its rows have no values for \(id): \(summary)"
            : "\(store) would be refused if it has rows that break \(id): \(summary)"
    }
}
