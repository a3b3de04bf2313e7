import SchemaCompiler
import SchemaIR
import SchemaStore

/// What went wrong with a generated store, and the way out.
package struct VerificationFailure {
    /// The part of a migration file that is at fault.
    package enum Place {
        case set(String)
        case repair(String?)
        case key(String)
    }

    package private(set) var message: String
    package var fix: String =
        "correct the migration's SQL; if it has none that could do this, it is a fault of schemagen's"
    package var migration: String?
    package var place: Place = .repair(nil)
    /// What to point at in the schema, where no migration is at fault.
    package var subject: SchemaChange.Subject?

    init(_ message: String, in migration: String?) { (self.message, self.migration) = (message, migration) }

    init(leaving ownership: Ownership, in migration: String) {
        self.init("the repairs leave objects behind with no owner: \(ownership.summary)", in: migration)
        fix =
            "to delete them, add: cascade: { \(YAMLText.scalar(ownership.key)): delete }; to leave them, write 'keep' there"
    }

    init(unproved what: String, in migration: String?) {
        self.init("no generated rows can show \(what)", in: migration)
        (fix, place) = ("add a test that does, as in: \(Assumption.exampleTest)", .key("assume"))
    }

    /// `conditions` are those of the step.
    init(_ refusal: MigrationRefusal, on step: MigrationStep, conditions: [Condition]) {
        let blamed: [Condition] = conditions.filter { refusal.changes.contains($0.change.id) }
        let key: String? = refusal.setKey(on: step)
        self.init(
            "a store would be refused: \(refusal.reason)", in: blamed.first?.home?.migration ?? step.migration?.name)
        subject =
            blamed.first?.change.subject ?? refusal.entity.map { SchemaChange.Subject(.entities, $0, refusal.property) }
        place = key.map(Place.set) ?? .repair(step.migration?.repairs.first { refusal.reason.contains("'\($0)'") })
        guard migration != nil, refusal.cause == .rows || refusal.cause == .decision else {
            fix = refusal.wayOut
            return
        }
        let ids: [String] =
            blamed.isEmpty
            ? [key.map(Assumption.id(ofSet:)) ?? Assumption.repair] : blamed.map { $0.home?.id ?? $0.change.id }
        fix =
            "make the migration's SQL cope with such rows; or, if no user's store has any, "
            + (key != nil || blamed.isEmpty ? "write 'tests' for it, and " : "")
            + "add: assume: \(YAMLText.list(ids.map(YAMLText.identifier)))"
    }

    func inStore(lacking entities: [String]) -> VerificationFailure {
        var result: VerificationFailure = self
        result.message = "with no \(Spelling.list(entities)) objects, \(message)"
        return result
    }

    /// The failure as a finding about a file.
    package func diagnostic(in folder: MigrationFolder, map: SourceMap) -> Diagnostic {
        guard let file = folder.file(named: migration) else {
            return Diagnostic(.migrationFails, message, at: subject.map(map.position(of:)) ?? map.schema, fix: fix)
        }
        let decision: MigrationFile.Decision? =
            switch place {
            case .set(let key): file.values.first { $0.key == key }
            case .repair(let text): file.repairs.first { $0.text == text } ?? file.repairs.first ?? file.values.first
            case .key: nil
            }
        var position: SourcePosition = decision?.position ?? file.source.start
        if case .key(let key) = place { position = file.position(of: key) }
        return Diagnostic(.migrationFails, message, at: position, fix: fix)
    }
}

extension MigrationRefusal {
    /// The key of the `set` that gave the values which are refused.
    func setKey(on step: MigrationStep) -> String? {
        guard let entity, let property else { return nil }
        return step.setKey(of: property, in: entity)
    }
}

extension MigrationStep {
    /// The key of the `set` that gives a property its values, in an entity or its descendants.
    func setKey(of property: String, in entity: String) -> String? {
        diff.matching.new.family(of: entity).lazy.compactMap { expression(for: property, of: $0.name)?.key }.first
    }
}
