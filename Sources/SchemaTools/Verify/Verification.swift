import SchemaCompiler
import SchemaGate
import SchemaIR

/// All that `migration verify` does: the gate, the migrations' own tests, and a trial from each schema that stores may have.
package struct Verification {
    package struct Run {
        package let outcome: MigrationVerifier.Outcome
        /// Its failures, but for those that the gate or an earlier run has reported.
        package let diagnostics: [Diagnostic]
    }

    /// What the gate and the tests found.
    package private(set) var diagnostics: [Diagnostic] = []
    package private(set) var tests: (passed: Int, failed: Int) = (0, 0)
    package private(set) var runs: [Run] = []

    package var hasFailed: Bool { diagnostics.contains(where: \.isError) || runs.contains(where: \.outcome.hasFailed) }

    /// For a schema that does not compile.
    package init(failedWith diagnostics: [Diagnostic]) { self.diagnostics = diagnostics }

    /// With `since`, the migrations and the releases that those revisions all have are taken as proved.
    /// With `server`, the stores that pass are migrated there too.
    package init(
        of gate: Gate, from olds: [Revision], since: [Revision] = [], rows: Int = 20, seed: UInt64 = 1,
        on server: (any ServerRehearsal)? = nil
    ) throws {
        let (history, folder, log): (SchemaHistory, MigrationFolder, DiagnosticLog) = (
            gate.history, gate.folder, gate.log
        )
        // SQL that does not compile would only fail again, once for each store.
        let isRunnable: Bool = try gate.checkHistory()
        for old in olds + since { try gate.check(against: old) }
        for file in folder.files where isRunnable {
            for test in file.tests {
                let failure: Diagnostic? = try MigrationTestRun(test, of: file).failure()
                if let failure { log.report(failure.rule, failure.message, at: failure.position, fix: failure.fix) }
                tests = (tests.passed + (failure == nil ? 1 : 0), tests.failed + (failure == nil ? 0 : 1))
            }
        }
        diagnostics = log.diagnostics
        var verifier = MigrationVerifier(history, files: folder.files)
        (verifier.rows, verifier.seed) = (rows, seed)
        let proved: Set<String>? = since.map { Set($0.applied(in: history)) }.reduce(nil) { $0?.intersection($1) ?? $1 }
        let retired: Set<String> = Set(history.migrations.flatMap(\.retired))
        let releases: [Revision] = (since.isEmpty ? folder.releases : folder.latestReleases).map(Revision.init)
            .filter { release in !(olds + since).contains { $0.argument == release.argument } }
        let given: [MigrationVerifier.Start] = (releases + olds + since)
            .map { MigrationVerifier.Start($0.label, schema: $0.schema, applied: $0.applied(in: history)) }
            .filter { retired.isSubset(of: $0.applied) }
        var reported: Set<[String]> = Set(diagnostics.map { [$0.rule.id, $0.position.description] })
        for start in isRunnable ? verifier.recordedStarts(since: proved) + given : [] {
            var outcome: MigrationVerifier.Outcome = try verifier.verify(from: start)
            if let server, !outcome.hasFailed, !diagnostics.contains(where: \.isError) {
                outcome.onServer = try ServerTrial(of: gate, from: start, on: server).run(rows: rows, seed: seed)
            }
            var own: Gate = gate
            own.log = DiagnosticLog()
            // The gate has named these for a release that lacks the step.
            for condition in outcome.undecided where !diagnostics.contains(where: \.isError) {
                own.report(condition, since: nil)
            }
            let found: [Diagnostic] =
                own.log.diagnostics + outcome.failures.map { $0.diagnostic(in: folder, map: gate.map) }
                + (outcome.onServer?.findings ?? [])
            runs.append(
                Run(
                    outcome: outcome,
                    diagnostics: found.filter { reported.insert([$0.rule.id, $0.position.description]).inserted }))
        }
    }
}
