import SchemaCompiler
import SchemaIR

/// Checks that a store which skips a release ends as one that takes it.
///
/// Say that release 2 adds `sharesUsage` with the default `false`, and release 3 changes that to `true`. Each step is safe,
/// but a store of release 1 gets `false` by way of 2, and `true` without it. So each older store is followed along both
/// routes. Recorded releases or git's log say which older stores there are. Without them, each that is possible counts.
struct SkippedReleaseCheck {
    let gate: Gate
    let old: Revision
    /// The history as `old` had it.
    let past: SchemaHistory

    private var history: SchemaHistory { gate.history }

    func run() throws {
        guard past != history else { return }
        let search = AncestorSearch(before: past, onTheWayTo: history)
        let releases: [Revision] = gate.folder.releases.map(Revision.init)
        var ancestors: [Ancestor] = search.among(releases) + search.branchPoints
        // Git's log is read only if it could clear a suspicion.
        if old.isOnRecord(among: releases, in: history) { return report(for: ancestors) }
        let possible: [Ancestor] = search.possible
        let returns: [SchemaChange] = returns(since: search.recorded)
        if !returns.isEmpty || !ambiguities(of: possible).isEmpty || !differences(of: possible, in: history).isEmpty {
            if let known = try old.ancestors() {
                ancestors += search.among(known)
            } else {
                ancestors += possible
                for change in returns { report(returning: change) }
            }
        }
        report(for: ancestors)
    }

    private func returns(since recorded: Schema?) -> [SchemaChange] {
        guard let recorded, past.migrations.count == history.migrations.count else { return [] }
        return PossibleAncestors(of: old.schema, since: recorded).returns(
            in: SchemaDiff(from: old.schema, to: history.schema))
    }

    /// Under the name of each migration that cannot tell whether an older store needs it, the reason.
    private func ambiguities(of ancestors: [Ancestor]) -> [String: String] {
        var found: [String: String] = [:]
        for ancestor in ancestors {
            let before: [MigrationStep] = past.route(from: ancestor.schema, applied: ancestor.applied)
            for step in history.route(from: ancestor.schema, applied: ancestor.applied) {
                guard let migration = step.migration, migration.ifUnsure == nil,
                    let reason = step.ambiguity ?? step.keptNil,
                    !before.contains(where: {
                        $0.migration?.name == migration.name && $0.ambiguity ?? $0.keptNil != nil
                    })
                else { continue }
                found[migration.name] = found[migration.name] ?? "for \(stores(of: ancestor)), \(reason)"
            }
        }
        return found
    }

    /// Each difference, with the first store that shows it.
    private func differences(of ancestors: [Ancestor], in history: SchemaHistory) -> [RouteDifference: Ancestor] {
        let pairs: [(RouteDifference, Ancestor)] = ancestors.flatMap { ancestor in
            RouteDifference.all(from: ancestor, through: past, to: history).map { ($0, ancestor) }
        }
        return Dictionary(pairs) { first, _ in first }
    }

    private func stores(of ancestor: Ancestor) -> String {
        ancestor.label.map { "a store of \($0)" } ?? "a store older than \(old.label)"
    }

    /// Tries each way out in turn, and reports a difference with the first that removes it.
    private func report(for ancestors: [Ancestor]) {
        let ambiguities: [String: String] = ambiguities(of: ancestors)
        var mended: SchemaHistory = history
        for (offset, migration) in history.migrations.enumerated() {
            guard let reason = ambiguities[migration.name], let file = gate.folder.file(named: migration.name) else {
                continue
            }
            mended.migrations[offset].ifUnsure = .run
            gate.log.report(
                .migrationUndecided, reason, at: file.source.start,
                fix: "if every store that lacks this migration is older than it, add: ifUnsure: run")
        }
        var left: [RouteDifference: Ancestor] = differences(of: ancestors, in: mended)
        for (advice, attempt) in left.isEmpty ? [] : waysOut(from: mended) {
            let remaining: Set<SchemaChange.Subject> = Set(differences(of: ancestors, in: attempt).keys.map(\.subject))
            report(left.filter { !remaining.contains($0.key.subject) }, .historyForgotten, fix: advice)
            left = left.filter { remaining.contains($0.key.subject) }
        }
        let token = String(digest(of: old.schema.fingerprint + past.names.joined(separator: " ")).suffix(12))
        guard !left.isEmpty, !gate.folder.files.contains(where: { $0.amended.contains(token) }) else { return }
        let file: MigrationFile? = gate.folder.chain(after: nil).last
        report(
            left, .migrationOrder,
            fix:
                "two branches changed the same data; if one has not been released, make its change after the other's"
                + (file.map {
                    "; or, to accept that stores will differ, in \($0.source.path) \(gate.amendment(token, of: $0))"
                } ?? ""))
    }

    /// A new migration that starts at OLD, or else the first that OLD lacks, recorded again from there.
    private func waysOut(from history: SchemaHistory) -> [(advice: String, history: SchemaHistory)] {
        let folder: MigrationFolder = gate.folder
        func ending(in drafts: [MigrationDraft]) -> SchemaHistory {
            let kept: [Migration] = history.migrations.filter { migration in
                !drafts.contains { $0.name == migration.name }
            }
            let added: [Migration] = drafts.map { draft in
                var migration: Migration = draft.migration
                migration.ifUnsure = migration.ifUnsure ?? .run
                migration.allowed += draft.step.uncovered.map(\.id)
                return migration
            }
            return SchemaHistory(history.schema, migrations: kept + added)
        }
        let new: MigrationDraft = folder.draft(
            named: "", from: old.schema, applied: Set(past.names), to: history.schema)
        var ways: [(String, SchemaHistory)] = [
            (
                "record the step, so that every store takes it: \(folder.command(recording: "NAME", from: old.argument))",
                ending(in: [new])
            )
        ]
        if history.names.starts(with: past.names),
            let file = folder.chain(after: nil).dropFirst(past.migrations.count).first,
            !folder.isReleased(file)
        {
            ways.append(
                (
                    "record '\(file.name)' again, from before the change: \(folder.command(recording: file.name, from: old.argument))",
                    ending(in: folder.drafts(moving: file, from: old.schema, to: history.schema))
                ))
        }
        return ways
    }

    private func report(_ differences: [RouteDifference: Ancestor], _ rule: Rule, fix: String) {
        let index = SchemaIndex(history.schema)
        let findings: [(RouteDifference, String)] = differences.map { ($0, message(for: $0, of: $1)) }.sorted {
            $0.1 < $1.1
        }
        var seen: Set<SchemaChange.Subject> = []
        for (difference, message) in findings where seen.insert(difference.subject).inserted {
            let former: [String] = lostNames(of: difference.subject, in: index)
            gate.log.report(
                rule, message, at: gate.map.position(of: difference.subject),
                fix: former.isEmpty
                    ? fix : "keep 'renamedFrom: \(YAMLText.list(former.map(YAMLText.scalar)))' here; or \(fix)")
        }
    }

    /// The former names that a declaration should list, if it has dropped one.
    private func lostNames(of subject: SchemaChange.Subject, in index: SchemaIndex) -> [String] {
        let matching = SchemaMatching(from: old.schema, to: history.schema)
        guard let now = index.naming(of: subject), let before = matching.formerly(subject).flatMap(matching.old.naming)
        else { return [] }
        let names: [String] = (before.renamedFrom + [before.name]).filter { $0 != now.name }
        return names.allSatisfy(now.renamedFrom.contains) ? [] : names
    }

    private func message(for difference: RouteDifference, of ancestor: Ancestor) -> String {
        let subject: SchemaChange.Subject = difference.subject
        let store: String = "\(stores(of: ancestor)) that skips \(ancestor.label == nil ? "it" : old.label)"
        let verb: String = ancestor.label == nil ? "may" : "would"
        return switch difference.cause {
        case .formerName(""): "\(store) \(verb) get values in \(subject) that belong elsewhere"
        case .formerName(let former):
            "\(subject) forgets its former name: \(store) \(verb) not get the values of \(former) there"
        case .fill(let stopping, let direct):
            "\(store) \(verb) get \(direct) in \(subject), where the others got \(stopping)"
        case .links: "\(store) \(verb) get other links in \(subject) than the others"
        case .order: "\(store) \(verb) get another order in \(subject) than the others"
        case .sql:
            "\(store) \(verb) run a migration's SQL on other values or in another order, and end with another \(subject)"
        case .refusal(let reason): "\(store) \(verb) be refused: \(reason)"
        }
    }

    private func report(returning change: SchemaChange) {
        gate.log.report(
            .historyForgotten,
            "\(change.subject) goes back to how the last migration left it, which would hide from later checks that stores of \(old.label) differ",
            at: gate.map.position(of: change.subject),
            fix: "record the step: \(gate.folder.command(recording: "NAME", from: old.argument))")
    }
}

extension Revision {
    /// Whether it is a recorded release, so that the records list the releases before it.
    fileprivate func isOnRecord(among releases: [Revision], in history: SchemaHistory) -> Bool {
        releases.contains { $0.argument == argument } || releases.contains { hasSameStores(as: $0, in: history) }
    }
}

extension MigrationStep {
    /// Why the store keeps nils that the migration's start would replace: the value is optional again later.
    fileprivate var keptNil: String? {
        guard let migration, migration.format > 1 else { return nil }
        let gap = SchemaDiff(from: diff.matching.old.schema, to: migration.from)
        return gap.changes.first {
            $0.kind == .madeRequired && gap.matching.new.attribute($0.subject)?.defaultValue != nil
        }
        .map {
            "nothing tells whether a nil in \($0.subject) is from before it was required, or from since it is optional again"
        }
    }
}
