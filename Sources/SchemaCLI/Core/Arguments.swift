import SchemaCompiler
import SchemaIR

/// A command's arguments, checked against its operands and options. Options are looked up by their long names.
struct Arguments {
    /// As many as the command declares: fewer where some are in brackets, and more where its last has `...`.
    private(set) var operands: [String] = []
    private var given: [String: [String]] = [:]

    static func isHelp(_ word: String) -> Bool { word == "--help" || word == "-h" }

    init(_ words: [String], for command: Command) throws(UsageError) {
        // It is not repeated, since a server's address may hold a password.
        if words.contains(where: { $0.split(separator: "=", maxSplits: 1).contains { String($0).startsWithURLScheme } })
        {
            throw UsageError("an argument is a URL; give the path of a file or a folder")
        }
        var rest: ArraySlice<String> = words[...]
        while let word = rest.popFirst() {
            if word == "--" {
                operands += rest
                break
            }
            if word.hasPrefix("-"), word != "-" {
                try readOption(word, from: &rest, among: command.options)
            } else {
                operands.append(word)
            }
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

    private mutating func readOption(
        _ word: String, from rest: inout ArraySlice<String>, among options: [Option]
    ) throws(UsageError) {
        let name: String = String(word.prefix { $0 != "=" })
        var value: String? = name == word ? nil : String(word.dropFirst(name.count + 1))
        guard let option = options.first(where: { $0.name == name || $0.short == name }) else {
            throw UsageError(unknown: "option", name, among: options.map(\.name))
        }
        if let placeholder = option.value {
            if value == nil, rest.first?.hasPrefix("--") == false { value = rest.popFirst() }
            guard value?.isEmpty == false else { throw UsageError("\(name) needs a value: \(placeholder)") }
        } else if value != nil {
            throw UsageError("\(name) takes no value")
        }
        guard option.isRepeatable || given[option.name] == nil else { throw UsageError("\(name) is given twice") }
        given[option.name, default: []].append(value ?? "")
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
