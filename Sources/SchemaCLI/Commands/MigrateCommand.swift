import SchemaCompiler
import SchemaIR
import SchemaStore

extension Command {
    static let migrate: Command = Command(
        name: "migrate", operands: ["STORE"], summary: "Bring a store to the current schema",
        details: "It does what opening the store in the app does, in one transaction. A refusal changes nothing.",
        options: [
            .schema, Option(name: "--dry-run", help: "Do all the work on the real rows, and then take it back"),
            Option(name: "--allow-destructive", help: "Apply destructive changes that no migration allows"),
        ]
    ) { arguments, console in
        let path: String = arguments.operands[0]
        let history: SchemaHistory = try Compilation.load(arguments.required("--schema")).onlyHistory()
        let connection: Connection = try Connection(path: path, mode: .readWrite)
        guard try StoreMetadata(connection).exists() else { throw FileError("\(path) is not a schemagen store") }
        var migrator: Migrator = Migrator(connection, to: history)
        migrator.isDryRun = arguments.flag("--dry-run")
        migrator.allowsDestructive = arguments.flag("--allow-destructive")
        let clearLine: String = "\r\u{1B}[K"
        if console.isTerminal {
            migrator.progress = {
                console.writeError("\(clearLine)[\($0.completedSteps)/\($0.totalSteps)] \($0.activity.printable)")
            }
        }
        let legs: [MigrationLeg]
        do {
            defer { if console.isTerminal { console.writeError(clearLine) } }
            legs = try migrator.migrate()
        } catch let refusal as MigrationRefusal {
            let other: String = refusal.cause == .destructive ? " For this store alone, pass --allow-destructive." : ""
            throw Refusal("\(path) was not migrated: \(refusal)\(other)".printable)
        } catch let error as StoreError where error.kind == .storeIsNewer || error.kind == .storeWasAltered {
            throw Refusal(error.description.printable)
        }
        for leg in legs {
            console.print(leg.migration.map { "Migration \($0.name):" } ?? "Automatic:")
            for change in leg.diff.changes { console.print("    \(change.risk.rawValue): \(change.summary.printable)") }
        }
        let result: String =
            legs.isEmpty
            ? "is up to date" : migrator.isDryRun ? "can be migrated, and was left as it is" : "was migrated"
        console.print("\(path) \(result).")
        return .success
    }
}
