import Foundation
import SchemaIR

/// Keeps passwords out of all that a command prints.
///
/// Any message may repeat an argument. So before a command sees its arguments, each server's URL gives way to a label,
/// such as `postgres://ann@db/shop` for `postgres://ann:secret@db/shop`, and whatever else may hold a password is refused.
struct ServerWords {
    private static let variablePrefix: String = "env:"

    private let program: Program
    /// The connection strings, under their labels.
    private(set) var connectionStrings: [String: String] = [:]

    init(for program: Program) { self.program = program }

    /// Whether a word looks like a connection string, even a mistyped one.
    static func mayHoldPassword(_ word: String) -> Bool {
        if word.contains("://") || word.lowercased().filter({ $0 != " " }).contains("password=") { return true }
        // A git revision may be `git:main@{1}`.
        return word.drop { $0 != ":" }.contains("@") && !word.hasPrefix("git:") && !Paths.exists(word)
    }

    /// A word that is safe to print. `role` is the operand or the option that it is given for.
    mutating func admit(_ word: String, as role: String, takesServer: Bool) throws(UsageError) -> String {
        let isURL: Bool = word.hasPrefix("postgres://") || word.hasPrefix("postgresql://")
        guard takesServer, isURL || word.hasPrefix(ServerWords.variablePrefix) else {
            guard ServerWords.mayHoldPassword(word) else { return word }
            let shown: String? = isURL ? program.postgres?.description(of: word) : nil
            throw UsageError(
                "\(role) cannot be \(shown ?? "that URL or connection string"); "
                    + (takesServer ? "give a path, a postgres:// URL or env:NAME" : "it takes no server"))
        }
        let support: any ServerSupport = try program.requirePostgres(for: "a PostgreSQL server as \(role)")
        let text: String = try isURL ? word : ServerWords.variable(named: word)
        var label: String = isURL ? support.description(of: word) : word
        // Two URLs may differ only in what a label leaves out.
        while connectionStrings[label, default: text] != text { label += "'" }
        connectionStrings[label] = text
        return label
    }

    private static func variable(named word: String) throws(UsageError) -> String {
        let name = String(word.dropFirst(variablePrefix.count))
        guard !name.isEmpty, name.allSatisfy({ $0.isASCII && ($0.isLetter || $0.isNumber || $0 == "_") }) else {
            throw UsageError("env: takes the name of a variable, as in env:DATABASE_URL, and not its value")
        }
        guard let text = getenv(name).map({ String(cString: $0) }), !text.isEmpty else {
            throw UsageError("the environment variable \(name) is not set")
        }
        return text
    }
}
