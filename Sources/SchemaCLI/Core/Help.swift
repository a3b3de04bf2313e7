import SchemaCompiler

/// The text of `--help`.
enum Help {
    static func overview(of commands: [Command], in program: Program) -> String {
        let listed: [Command] = commands.filter { !$0.needsPostgres || program.postgres != nil }
        return """
            \(program.name) turns YAML schemas into Swift models that are stored in SQLite\(program.postgres == nil ? "" : " or PostgreSQL").

            usage: \(program.name) COMMAND [ARGUMENTS]

            commands:
            \(table(listed.map { ($0.name, $0.summary) }))

            '\(program.name) COMMAND --help' describes a command, and '\(program.name) --version' prints the version.
            Exit status: 0 if all is well, 1 for findings or a refusal, 2 for bad usage or a file error.
            """
    }

    static func page(of command: Command, in program: Program) -> String {
        let rows: [(String, String)] = command.options.map { option in
            ((option.short.map { $0 + ", " } ?? "") + option.name + (option.value.map { " " + $0 } ?? ""), option.help)
        }
        let takesSchema: Bool = command.usage(in: program).contains("SCHEMA")
        let hasDefault: Bool =
            command.operands.contains { $0.hasPrefix("[SCHEMA") }
            || command.options.contains { $0.help == Option.projectSchema.help }
        let schema: String =
            "SCHEMA is a file, or a folder that is searched for *.schema.yaml and *.schema.yml."
            + (hasDefault
                ? "\nWith a schemagen.yaml in this folder or above, it may be a schema's name, or left out." : "")
        let parts: [String] = [
            "usage: \(command.usage(in: program))", command.summary + ".", command.details,
            takesSchema ? schema : "", servers(of: command, in: program),
            "options:\n" + table(rows + [("-h, --help", "Show this help")]),
        ]
        return parts.filter { !$0.isEmpty }.joined(separator: "\n\n")
    }

    private static func servers(of command: Command, in program: Program) -> String {
        guard !command.serverRoles.isEmpty else { return "" }
        let roles: String = Spelling.list(command.serverRoles.sorted(), joinedBy: "and")
        return (program.postgres == nil ? "With \(Program.postgresName), \(roles)" : roles)
            + " may name a server:\na postgres:// URL, or env:NAME for a variable that holds any libpq connection string."
    }

    private static func table(_ rows: [(term: String, meaning: String)]) -> String {
        let width: Int = rows.map(\.term.count).max() ?? 0
        return rows.map { "  \($0.term)\(String(repeating: " ", count: width - $0.term.count))  \($0.meaning)" }
            .joined(separator: "\n")
    }
}
