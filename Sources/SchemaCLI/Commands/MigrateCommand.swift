import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaStore

extension Command {
    static let migrate: Command = Command(
        name: "migrate", operands: ["STORE"], summary: "Bring a store to the current schema",
        details: "It does what opening the store in the app does, in one transaction. A refusal changes nothing.",
        options: [
            Option(name: "--schema", value: "SCHEMA", isRequired: true, help: "The current schema"),
            Option(
                name: "--dry-run",
                help: "Do all the work on the real rows, and then take it back. On a server, only show the plan"),
            Option(name: "--allow-destructive", help: "Apply destructive changes that no migration allows"), .namespace,
        ], serverRoles: ["STORE"]
    ) { arguments, console in
        let history: SchemaHistory = try Compilation.load(schema: arguments.required("--schema")).onlyHistory()
        let store: any ManagedStore = try arguments.store(
            at: arguments.operands[0], ofSchema: history.schema.name, mode: .readWrite)
        let isDryRun: Bool = arguments.flag("--dry-run")
        let summary: MigrationSummary
        do {
            defer { console.clearProgress() }
            summary = try store.migrate(
                to: history, isDryRun: isDryRun, allowsDestructive: arguments.flag("--allow-destructive"),
                progress: console.show)
        } catch let refusal as MigrationRefusal {
            let other: String = refusal.cause == .destructive ? " For this store alone, pass --allow-destructive." : ""
            throw Refusal("\(store.place) was not migrated: \(refusal)\(other)".printable)
        } catch let error as StoreError where error.isRefusal {
            throw Refusal(error.description.printable)
        }
        let lines: [String] =
            summary.steps.isEmpty
            ? ["\(store.place) \(history.standing(ofUnchanged: try store.revision()))."]
            : summary.lines(about: store.place, isDryRun: isDryRun)
        for line in lines { console.print(line.printable) }
        return .success
    }
}

extension SchemaHistory {
    /// Why the migrator has nothing to do to a store, in words that follow its name.
    func standing(ofUnchanged store: Revision) -> String {
        store.schema.fingerprint == schema.fingerprint && Set(store.applied(in: self)) == Set(names)
            ? "is up to date" : "is a newer release's, which this one can share"
    }
}

extension StoreError {
    /// Whether the store is sound, and the schema will not open it.
    var isRefusal: Bool { [.storeIsNewer, .storeIsTooOld, .storeWasAltered].contains(kind) }
}
