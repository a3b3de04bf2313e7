import SchemaCompiler
import SchemaStore

extension Command {
    static let copy: Command = Command(
        name: "copy", operands: ["FROM", "TO"], summary: "Copy a store to PostgreSQL, or back to a file",
        details: """
            It copies one state of FROM, with its ids and migrations, and then compares every value. TO must not exist.
            If anything fails or it is interrupted, nothing is written. Saves that come during the copy are not in it.
            """,
        options: [.namespace, .toNamespace], serverRoles: ["FROM", "TO"], needsPostgres: true
    ) { arguments, console in
        let support: any ServerSupport = try arguments.program.requirePostgres(for: "'copy'")
        let (from, to): (String, String) = (arguments.operands[0], arguments.operands[1])
        let server: Server? = try arguments.destinationServer(to)
        let source: StoreEnd =
            try arguments.servers[from].map { .server($0.location) } ?? .file(Connection(path: from, mode: .readOnly))
        func copy(to destination: StoreEnd) throws -> CopySummary {
            defer { console.clearProgress() }
            return try support.copy(source, to: destination, progress: console.show)
        }
        let summary: CopySummary =
            try server.map { try copy(to: .server($0.location)) }
            ?? NewStoreFile.output(to).writeTidily { try copy(to: .file($0)) }
        if !summary.leftBehind.isEmpty {
            let names: String = Spelling.list(summary.leftBehind.map { "'\($0)'" }, joinedBy: "and")
            console.printError(
                "warning: tables and views that are no part of the schema were left behind: \(names)".printable)
        }
        let place: String = server == nil ? to : summary.destination
        console.print("Copied \(counted(summary.rows, "row")) from \(summary.source) to \(place).".printable)
        return .success
    }
}
