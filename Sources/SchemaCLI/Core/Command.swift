import SchemaCompiler

/// A command: what it takes, how `--help` describes it, and what it does.
struct Command: Sendable {
    /// One word or two, such as `check` or `migration add`.
    let name: String
    /// The operands' names. The last may end in `...`, for one or more. One in brackets may be left out.
    let operands: [String]
    /// One line, for the list of commands.
    let summary: String
    /// What `--help` adds to the summary.
    var details: String = ""
    var options: [Option] = []
    /// The operands, without their brackets, and the options that may name a server.
    var serverRoles: Set<String> = []
    /// Whether only `schemagen-postgres` can run it.
    var needsPostgres: Bool = false
    let action: @Sendable (Arguments, Console) throws -> ExitStatus

    var words: [String] { name.split(separator: " ").map(String.init) }

    func usage(in program: Program) -> String {
        ([needsPostgres ? Program.postgresName : program.name, name] + operands + options.map(\.usage)).joined(
            separator: " ")
    }

    func run(_ words: [String], as program: Program = .plain, console: Console) throws -> ExitStatus {
        guard !words.prefix(while: { $0 != "--" }).contains(where: Arguments.isHelp) else {
            console.print(Help.page(of: self, in: program))
            return .success
        }
        return try action(Arguments(words, for: self, in: program), console)
    }
}

/// An option of a command.
struct Option: Sendable {
    /// With its dashes: `--output`.
    let name: String
    var short: String?
    /// The name of its value, or nil for a flag.
    var value: String?
    var isRequired: Bool = false
    var isRepeatable: Bool = false
    let help: String

    /// An option whose value is one of an enum's cases. Read it with `Arguments.choice`.
    static func choice<Choice: CaseIterable & RawRepresentable<String>>(
        _ name: String, of: Choice.Type, isRepeatable: Bool = false, help: String
    ) -> Option {
        Option(
            name: name, value: Choice.allCases.map(\.rawValue).joined(separator: "|"), isRepeatable: isRepeatable,
            help: help)
    }

    var usage: String {
        let text: String = (short ?? name) + (value.map { " " + $0 } ?? "")
        return (isRequired ? text : "[\(text)]") + (isRepeatable ? "..." : "")
    }
}

enum ExitStatus: Int32 {
    case success = 0
    /// Findings, or a refusal.
    case findings = 1
    /// Bad usage, or a file that cannot be read or written.
    case failure = 2
}

/// Arguments that make no sense. The tool prints the command's usage and exits with 2.
struct UsageError: Error, CustomStringConvertible {
    let description: String

    init(_ description: String) { self.description = description }

    init(schemaName name: String) {
        self.init("\(name.quotedForMessage) cannot name a schema; start with a letter, and use letters, digits and '_'")
    }

    init(unknown kind: String, _ word: String, among known: [String]) {
        let hint: String = Spelling.nearest(to: word, among: known).map { "; did you mean '\($0)'?" } ?? ""
        self.init("unknown \(kind) \(word.quotedForMessage)\(hint)")
    }
}

/// Something that the tool understood and will not do. It exits with 1, as it does for a `CompilationFailure`.
/// Any other error exits with 2.
package struct Refusal: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) { self.description = description }
}
