import SchemaCompiler
import SchemaIR
import SchemaTools

/// The result of `migration verify`, in each form that it prints.
struct VerificationReport {
    /// What was found for each schema.
    var parts: [(schema: String, verification: Verification)] = []

    var hasFailed: Bool { parts.contains(where: \.verification.hasFailed) }

    private var diagnostics: [Diagnostic] { parts.flatMap(\.verification.allDiagnostics) }

    func print(as format: DiagnosticFormat, on console: Console) {
        guard format != .json else { return console.print(json.prettyText) }
        for line in lines { console.print(line.printable) }
        console.report(diagnostics, as: format)
    }

    private var lines: [String] {
        guard parts.count > 1 else { return parts.flatMap(lines) }
        return parts.flatMap { [$0.schema + ":"] + lines(of: $0.schema, $0.verification).map { "  " + $0 } }
    }

    private func lines(of schema: String, _ verification: Verification) -> [String] {
        let (passed, failed): (Int, Int) = verification.tests
        var lines: [String] = verification.runs.map(\.outcome).flatMap { outcome in
            let details: [String] =
                outcome.planted.map { "ok, on rows made to break \($0.id)" }
                + outcome.assumed.map { "assumed: \($0.summary) [\($0.id)]" }
                + outcome.rowChanges.map(\.text) + (outcome.onServer.map { ["PostgreSQL: " + describe($0)] } ?? [])
            return ["\(outcome.start.label): \(verdict(on: outcome))"]
                + (outcome.hasFailed ? [] : details).map { "    " + $0 }
        }
        if passed + failed > 0 { lines.append("tests: \(passed) passed" + (failed > 0 ? ", \(failed) FAILED" : "")) }
        if verification.hasFailed {
            return lines + ["FAILED, with \(counted(verification.allDiagnostics.count(where: \.isError), "error"))"]
        }
        return lines.isEmpty
            ? ["Nothing to verify: \(schema) has no migration and no recorded release, and no --from is given."] : lines
    }

    private func verdict(on outcome: MigrationVerifier.Outcome) -> String {
        if outcome.hasFailed { return "FAILED" }
        guard outcome.objects > 0 else {
            return outcome.leftOut > 0
                ? "not tried: all \(outcome.leftOut) generated objects break what is assumed"
                : "ok, on a store that can have no objects"
        }
        let rest: String =
            outcome.leftOut > 0 ? "; \(outcome.leftOut) more broke what is assumed, and were left out" : ""
        return "ok, on \(counted(outcome.objects, "object"))\(rest)"
    }

    private func describe(_ tally: ServerTally) -> String {
        if let migration = tally.skippedFor {
            return "not tried, since the migration '\(migration)' is from before the schema listed it"
        }
        let parts: [String?] = [
            "the same contents in \(counted(tally.equal, "store"))",
            tally.refused > 0 ? "\(tally.refused) refused by both" : nil,
            tally.varying.isEmpty
                ? nil : "not compared, as they vary: " + tally.varying.sorted().joined(separator: ", "),
        ]
        return parts.compactMap { $0 }.joined(separator: "; ")
    }

    private var json: JSON {
        let stores: [JSON] = parts.flatMap { part in part.verification.runs.map { (part.schema, $0.outcome) } }.map {
            schema, outcome in
            JSON([
                "schema": parts.count > 1 ? .string(schema) : nil, "from": .string(outcome.start.label),
                "ok": .bool(!outcome.hasFailed),
                "objects": .integer(outcome.objects),
                "leftOut": .integer(outcome.leftOut), "planted": .strings(outcome.planted.map(\.id)),
                "assumed": .strings(outcome.assumed.map(\.id)),
                "postgres": outcome.onServer.map {
                    JSON([
                        "equal": .integer($0.equal), "refused": .integer($0.refused),
                        "varying": .strings($0.varying.sorted()), "skippedFor": $0.skippedFor.map(JSON.string),
                    ])
                },
                "rows": .array(
                    outcome.rowChanges.map {
                        JSON(["entity": .string($0.entity), "before": .integer($0.before), "after": .integer($0.after)])
                    }),
            ])
        }
        return JSON([
            "formatVersion": .integer(1), "ok": .bool(!hasFailed), "stores": .array(stores),
            "tests": JSON([
                "passed": .integer(parts.reduce(0) { $0 + $1.verification.tests.passed }),
                "failed": .integer(parts.reduce(0) { $0 + $1.verification.tests.failed }),
            ]),
            "diagnostics": .array(diagnostics.map(\.json)),
        ])
    }
}

extension Verification {
    fileprivate var allDiagnostics: [Diagnostic] { diagnostics + runs.flatMap(\.diagnostics) }
}
