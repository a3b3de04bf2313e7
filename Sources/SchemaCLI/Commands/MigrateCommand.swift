import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTools

extension Command {
    static let migrate: Command = Command(
        name: "migrate", operands: ["STORE"], summary: "Bring a store to the current schema",
        details: "It does what opening the store in the app does, in one transaction. A refusal changes nothing.",
        options: [
            Option(name: "--schema", value: "SCHEMA", isRequired: true, help: "The current schema"),
            Option(name: "--dry-run", help: "Do all the work on the real rows, and then take it back"),
            Option(name: "--allow-destructive", help: "Apply destructive changes that no migration allows"),
        ]
    ) { arguments, console in
        let path: String = arguments.operands[0]
        let history: SchemaHistory = try Compilation.load(schema: arguments.required("--schema")).onlyHistory()
        let connection: Connection = try Connection(path: path, mode: .readWrite)
        guard try StoreMetadata(connection).exists() else { throw FileError("\(path) is not a schemagen store") }
        var migrator: Migrator = Migrator(connection, to: history)
        migrator.isDryRun = arguments.flag("--dry-run")
        migrator.allowsDestructive = arguments.flag("--allow-destructive")
        migrator.progress = console.show
        var counts = RowCounts()
        var rowChanges: [RowCounts.Change] = []
        migrator.observer = { stage in
            try counts.observe(stage, in: connection)
            // A dry run's rows can be counted only before it is taken back.
            guard case .finished(let plan) = stage else { return }
            rowChanges = try counts.changes(in: connection, layout: plan.new)
        }
        let steps: [MigrationStep]
        do {
            defer { console.clearProgress() }
            steps = try migrator.migrate()
        } catch let refusal as MigrationRefusal {
            let other: String = refusal.cause == .destructive ? " For this store alone, pass --allow-destructive." : ""
            throw Refusal("\(path) was not migrated: \(refusal)\(other)".printable)
        } catch let error as StoreError where error.isRefusal {
            throw Refusal(error.description.printable)
        }
        for line in steps.flatMap(\.lines) { console.print(line.printable) }
        if !rowChanges.isEmpty { console.print("Rows:") }
        for change in rowChanges { console.print("    " + change.text.printable) }
        let result: String =
            steps.isEmpty
            ? try history.standing(ofUnchanged: connection)
            : migrator.isDryRun ? "can be migrated, and was left as it is" : "was migrated"
        console.print("\(path) \(result).")
        return .success
    }
}

extension SchemaHistory {
    /// Why the migrator has nothing to do to a store, in words that follow its name.
    func standing(ofUnchanged store: Connection) throws -> String {
        try StoreMetadata(store).matches(fingerprint: schema.fingerprint, migrations: names)
            ? "is up to date" : "is a newer release's, which this one can share"
    }
}

extension StoreError {
    /// Whether the store is sound, and the schema will not open it.
    var isRefusal: Bool { [.storeIsNewer, .storeIsTooOld, .storeWasAltered].contains(kind) }
}

extension MigrationStep {
    /// A heading, and a line for each change and each piece of SQL.
    var lines: [String] {
        let sql: [String] = migration?.sqlLines ?? []
        return [migration.map { "Migration \($0.name):" } ?? "Automatic:"]
            + (assessedChanges.map { "\($0.risk.rawValue): \($0.summary)" } + sql).map { "    " + $0 }
    }
}
