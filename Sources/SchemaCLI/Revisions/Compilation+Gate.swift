import SchemaCompiler
import SchemaGate
import SchemaIR

// The part of `check` that needs git or a store.
extension Compilation {
    /// Compiles schemas for the gate, with the first OLD to explain any errors in their history.
    static func gated(
        _ paths: [String], against arguments: [String] = [], target: (SourceFile) -> String? = { _ in "" }
    ) throws -> Compilation {
        try gated(
            paths, target: target, baselines: { first in try arguments.first.map(first.baselines) ?? [:] },
            gate: { try $0.gateDiagnostics(of: paths, against: arguments) })
    }

    private func baselines(at argument: String) throws -> [String: Baseline] {
        var baselines: [String: Baseline] = [:]
        for old in try Revision.load(argument, beside: Array(sourceMaps.values)) {
            baselines[old.schema.name] = Baseline(argument, migrations: Set(old.migrations?.map(\.name) ?? []))
        }
        return baselines
    }

    /// What is wrong with the migrations' SQL, and with the way from the recorded releases and from some other revisions.
    func gateDiagnostics(of paths: [String] = [], against arguments: [String] = []) throws -> [Diagnostic] {
        let log = DiagnosticLog()
        let gates: [Gate] = gates(log: log)
        for gate in gates { try gate.checkHistory() }
        for argument in arguments where !hasErrors {
            let revisions: [Revision] = try Revision.load(argument, beside: gates.map(\.map))
            let pairs: [(Gate, Revision)] = gates.compactMap { gate in
                revisions.counterpart(of: gate.history.schema, isOnly: gates.count == 1).map { (gate, $0) }
            }
            guard !pairs.isEmpty else { throw UsageError("\(argument) has none of the schemas that are checked") }
            for (gate, old) in pairs { try gate.check(against: old) }
            // A file says nothing of the other schemas in its folder.
            guard paths.allSatisfy(SchemaFiles.isFolder) else { continue }
            for old in revisions where !pairs.contains(where: { $0.1.schema.name == old.schema.name }) {
                reportRemoval(of: old, since: argument, log: log)
            }
        }
        return log.diagnostics
    }

    /// The gate of the schema, for a command that works on one.
    func onlyGate() throws -> Gate {
        guard let gate = Gate(try onlyHistory(), in: self, log: DiagnosticLog()) else {
            throw CompilationFailure(diagnostics)
        }
        return gate
    }

    private func reportRemoval(of old: Revision, since origin: String, log: DiagnosticLog) {
        guard let map = old.map, old.schema.entities.contains(where: { !$0.isAbstract }) else { return }
        log.report(
            .destructiveChange, "the schema \(old.schema.name) is removed since \(origin), so nothing opens its stores",
            at: map.schema, fix: "restore it; or, to give up its stores, check the remaining schemas by their files")
    }
}

extension Gate {
    /// The earlier form of its schema that an argument stands for.
    func revision(_ argument: String) throws -> Revision {
        try Revision.load(argument, beside: [map]).counterpart(of: history.schema, in: argument)
    }
}
