import SchemaCompiler
import SchemaIR

/// A command's arguments, checked against its operands and options. Options are looked up by their long names.
struct Arguments {
    /// As many as the command declares: fewer where some are in brackets, and more where its last has `...`.
    private(set) var operands: [String] = []
    /// The servers that operands and options name, under the labels that stand for them there.
    private(set) var servers: [String: Server] = [:]
    let program: Program
    private var given: [String: [String]] = [:]

    static func isHelp(_ word: String) -> Bool { word == "--help" || word == "-h" }

    init(_ words: [String], for command: Command, in program: Program) throws(UsageError) {
        self.program = program
        var serverWords = ServerWords(for: program)
        var rest: ArraySlice<String> = words[...]
        while let word = rest.popFirst() {
            if word == "--" {
                operands += rest
                break
            }
            if word.hasPrefix("-"), word != "-" {
                let (name, value): (String, String) = try readOption(word, from: &rest, among: command.options)
                given[name, default: []].append(
                    try serverWords.admit(value, as: name, takesServer: command.serverRoles.contains(name)))
            } else {
                operands.append(word)
            }
        }
        for offset in operands.indices {
            let role: String =
                command.operands.dropFirst(offset).first?.filter(\.isLetter) ?? "a further argument"
            operands[offset] = try serverWords.admit(
                operands[offset], as: role, takesServer: command.serverRoles.contains(role))
        }
        if let support = program.postgres {
            let namespace: String? = value(Option.namespace.name)
            servers = serverWords.connectionStrings.mapValues {
                Server(support: support, location: ServerLocation(connectionString: $0, namespace: namespace))
            }
        }
        if flag(Option.namespace.name), servers.isEmpty {
            throw UsageError("--namespace is for a server, and no argument names one")
        }
        if let missing = command.operands.filter({ !$0.hasPrefix("[") }).dropFirst(operands.count).first {
            throw UsageError("missing \(missing.prefix { $0 != "." })")
        }
        if command.operands.last?.contains("...") != true, let extra = operands.dropFirst(command.operands.count).first
        {
            throw UsageError("unexpected argument \(extra.quotedForMessage)")
        }
        if operands.contains("") { throw UsageError("an argument is empty") }
        if let missing = command.options.first(where: { $0.isRequired && given[$0.name] == nil }) {
            throw UsageError("missing \(missing.usage)")
        }
    }

    /// Gives its long name, and its value, which is empty for a flag.
    private func readOption(
        _ word: String, from rest: inout ArraySlice<String>, among options: [Option]
    ) throws(UsageError) -> (name: String, value: String) {
        let name: String = String(word.prefix { $0 != "=" })
        var value: String? = name == word ? nil : String(word.dropFirst(name.count + 1))
        guard let option = options.first(where: { $0.name == name || $0.short == name }) else {
            // With its value joined on by mistake, even the name may hold a password.
            if ServerWords.mayHoldPassword(name) || name.contains(":") {
                throw UsageError("an option runs into its value; put a space or '=' between them")
            }
            throw UsageError(unknown: "option", name, among: options.map(\.name))
        }
        if let placeholder = option.value {
            if value == nil, rest.first?.hasPrefix("--") == false { value = rest.popFirst() }
            guard value?.isEmpty == false else { throw UsageError("\(name) needs a value: \(placeholder)") }
        } else if value != nil {
            throw UsageError("\(name) takes no value")
        }
        guard option.isRepeatable || given[option.name] == nil else { throw UsageError("\(name) is given twice") }
        return (option.name, value ?? "")
    }

    func flag(_ name: String) -> Bool { given[name] != nil }
    func value(_ name: String) -> String? { given[name]?.first }
    func values(_ name: String) -> [String] { given[name] ?? [] }

    /// Refuses two options that say the opposite of each other.
    func refuse(_ name: String, with other: String) throws(UsageError) {
        if flag(name), flag(other) { throw UsageError("give \(name) or \(other), not both") }
    }

    func required(_ name: String) throws(UsageError) -> String {
        guard let value = value(name) else { throw UsageError("missing \(name)") }
        return value
    }

    func integer<Integer: FixedWidthInteger>(_ name: String, atLeast least: Integer = 0) throws(UsageError) -> Integer?
    {
        guard let text = value(name) else { return nil }
        guard let number = Integer(text), number >= least else {
            throw UsageError("\(name) takes a whole number, \(least) or more, not \(text.quotedForMessage)")
        }
        return number
    }

    func choice<Choice: CaseIterable & RawRepresentable<String>>(_ name: String) throws(UsageError) -> Choice? {
        let all: [Choice] = try choices(name)
        return all.first
    }

    func choices<Choice: CaseIterable & RawRepresentable<String>>(_ name: String) throws(UsageError) -> [Choice] {
        try values(name).map { text throws(UsageError) in
            guard let choice = Choice(rawValue: text) else {
                throw UsageError(
                    "\(name) takes \(Spelling.list(Choice.allCases.map(\.rawValue))), not \(text.quotedForMessage)")
            }
            return choice
        }
    }
}
