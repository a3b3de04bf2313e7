// Each reader reports a value of the wrong kind and gives nil. `subject` names what the value is for, as in "'doc'".
extension YAMLNode {
    package func text(for subject: @autoclosure () -> String, log: DiagnosticLog) -> String? {
        if kind == .scalar, !isEmpty { return text }
        let fix: String =
            isEmpty
            ? "write a value, in quotes if it starts with '#'" : "write one value, in quotes if it holds [, { or ': '"
        reject(as: "text", for: subject(), fix: fix, log: log)
        return nil
    }

    /// The entries of a mapping whose keys are names that the author chose. Null has none.
    package func entries(for subject: @autoclosure () -> String, log: DiagnosticLog) -> [YAMLEntry] {
        if kind != .mapping, !isNull {
            let fix: String =
                kind == .list
                ? "write 'name: value' lines, with no '-' before them"
                : "write indented 'name: value' lines, with a space after each colon"
            reject(as: "a mapping", for: subject(), fix: fix, log: log)
        }
        return entries
    }

    package func flag(for subject: @autoclosure () -> String, log: DiagnosticLog) -> Bool? {
        if let boolean { return boolean }
        reject(as: "true or false", for: subject(), fix: booleanAdvice, log: log)
        return nil
    }

    package func integer(for subject: @autoclosure () -> String, atLeast least: Int, log: DiagnosticLog) -> Int? {
        if let value = NumberText.integer(text).flatMap({ Int(exactly: $0) }), value >= least { return value }
        reject(
            as: "a whole number, \(least) or more", for: subject(), fix: "write a number such as \(least + 1)", log: log
        )
        return nil
    }

    package func choice<Choice: CaseIterable & RawRepresentable<String>>(
        for subject: @autoclosure () -> String, log: DiagnosticLog
    ) -> Choice? {
        if kind == .scalar, let choice = Choice(rawValue: text) { return choice }
        let names: [String] = Choice.allCases.map(\.rawValue)
        let synonym: String? = Vocabulary.choiceSynonyms[text.lowercased().filter(\.isLetter)]
        let meant: String? = names.first { $0 == synonym } ?? log.nearest(to: text, among: names)
        let fix: String = meant.map { "did you mean '\($0)'?" } ?? "write one of those"
        reject(as: Spelling.list(names), for: subject(), fix: fix, log: log)
        return nil
    }

    /// Reports an anchor that nothing aliases. In free text it is the first word, which would be lost.
    func checkAnchor(log: DiagnosticLog) -> Bool {
        guard kind == .scalar, let anchor, !anchor.isAliased else { return true }
        log.report(
            .yamlAnchor, "YAML reads \(("&" + anchor.name).quotedForMessage) as an anchor, and no alias uses it",
            at: position, fix: "quote text that starts with '&', or remove the anchor")
        return false
    }

    var boolean: Bool? {
        guard kind == .scalar else { return nil }
        switch text {
        case "true", "True", "TRUE": return true
        case "false", "False", "FALSE": return false
        default: return nil
        }
    }

    var booleanAdvice: String {
        switch text.lowercased() {
        case "yes", "y", "on", "1": "did you mean 'true'?"
        case "no", "n", "off", "0": "did you mean 'false'?"
        default: "write true or false"
        }
    }

    private func reject(as expected: String, for subject: String, fix: String, log: DiagnosticLog) {
        guard kind != .invalid else { return }
        log.report(.invalidValue, "\(subject) must be \(expected), but is \(summary)", at: position, fix: fix)
    }
}
