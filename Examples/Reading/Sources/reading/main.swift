import Foundation
import RuntimeSupport

/// Runs some commands on a store in memory, so that it leaves nothing behind.
func demonstrate() throws {
    let container: ModelContainer = try ModelContainer(inMemoryFor: ReadingSchema.self)
    let commands: [[String]] = [
        ["add", "The Dispossessed", "Ursula K. Le Guin", "utopia", "space"],
        ["add", "A Wizard of Earthsea", "Ursula K. Le Guin"],
        ["add", "Solaris", "Stanisław Lem", "space"],
        ["finish", "Solaris"],
        ["list"],
        ["drop-tag", "utopia"],
        ["forget", "Ursula K. Le Guin"],
        ["drop-tag", "utopia"],
        ["list", "space"],
    ]
    for command in commands {
        print("$ reading", command.map { $0.contains(" ") ? "'\($0)'" : $0 }.joined(separator: " "))
        do {
            try ReadingList(context: ModelContext(container)).run(command)
        } catch let error as PersistenceError where error.kind == .deleteDenied {
            print(error)
        }
    }
}

do {
    let arguments: [String] = Array(CommandLine.arguments.dropFirst())
    if arguments == ["demo"] {
        try demonstrate()
    } else {
        let url: URL = URL(filePath: ProcessInfo.processInfo.environment["READING_STORE"] ?? "reading.sqlite")
        try ReadingList(context: ModelContext(ModelContainer(for: ReadingSchema.self, at: url))).run(arguments)
    }
} catch {
    FileHandle.standardError.write(Data("\(error)\n".utf8))
    exit(1)
}
