import SchemaCompiler
import SchemaGeneration

/// The command line of `schemagen` and `schemagen-postgres`.
package enum CommandLineTool {
    package static let version: String = "1.0.0"

    /// In the order in which `--help` lists them.
    static let commands: [Command] = [
        .initialize,
        .check,
        .generate,
        .ir,
        .explain,
        .diagram,
        .diff,
        .migrationAdd,
        .migrationVerify,
        .migrationRetire,
        .release,
        .migrate,
        .status,
        .copy,
        .sample,
        .importSource,
        .lsp,
    ]

    /// Runs the tool on the process's own streams, and returns its exit status.
    package static func main(_ arguments: [String], as program: Program = .plain) -> Int32 {
        Interruption.watch()
        return run(arguments, as: program, console: .standard()).rawValue
    }

    /// Runs the tool in this process, and returns what it printed.
    package static func capture(_ arguments: [String], as program: Program = .plain) -> (
        status: Int32, output: String, errors: String
    ) {
        var output: String = ""
        var errors: String = ""
        let console: Console = Console(writeOutput: { output += $0 }, writeError: { errors += $0 })
        let status: ExitStatus = run(arguments, as: program, console: console)
        return (status.rawValue, output, errors)
    }

    static func run(_ arguments: [String], as program: Program = .plain, console: Console) -> ExitStatus {
        let command: Command? = commands.first { arguments.starts(with: $0.words) }
        do {
            let status: ExitStatus =
                try command?.run(Array(arguments.dropFirst(command?.words.count ?? 0)), as: program, console: console)
                ?? runWithoutCommand(arguments, as: program, console: console)
            if console.hasLostOutput { throw FileError("cannot write to standard output") }
            return status
        } catch let failure as CompilationFailure {
            console.report(Workspace().findings(of: failure))
            return .findings
        } catch let error as UsageError {
            console.printError("\(program.name): error: \(error.description.printable)")
            if let command { console.printError("usage: \(command.usage(in: program))") }
            console.printError("See '\(program.name) \(command.map { $0.name + " " } ?? "")--help'.")
            return .failure
        } catch {
            console.printError("\(program.name): error: \(program.postgres?.presentable(error) ?? error)")
            return error is Refusal ? .findings : .failure
        }
    }

    private static func runWithoutCommand(_ arguments: [String], as program: Program, console: Console) throws
        -> ExitStatus
    {
        guard let word = arguments.first else {
            console.printError(Help.overview(of: commands, in: program))
            return .failure
        }
        let group: [Command] = commands.filter { $0.words.first == word }
        if word == "--version" {
            console.print(version)
        } else if word == "help", arguments.count > 1 {
            return run(arguments.dropFirst() + ["--help"], as: program, console: console)
        } else if word == "help" || Arguments.isHelp(word) {
            console.print(Help.overview(of: commands, in: program))
        } else if !group.isEmpty {
            guard arguments.contains(where: Arguments.isHelp) else {
                throw UsageError("expected \(Spelling.list(group.map { "'\($0.name)'" }))")
            }
            console.print(Help.overview(of: group, in: program))
        } else if ServerWords.mayHoldPassword(word) {
            throw UsageError("the command comes first, before any URL or connection string")
        } else {
            throw UsageError(
                unknown: word.hasPrefix("-") ? "option" : "command", word,
                among: commands.map { $0.words[0] } + ["--help", "--version"])
        }
        return .success
    }
}
