import SchemaIR

/// The ways to print findings.
package enum DiagnosticFormat: String, CaseIterable, Sendable {
    /// The form that Xcode and editors parse, with the source line, a caret and the fix.
    case text
    case json
    /// Workflow commands, which GitHub Actions shows as annotations.
    case github

    package func render(_ diagnostics: [Diagnostic], isColored: Bool = false) -> String {
        switch self {
        case .text:
            var printer: TextPrinter = TextPrinter(isColored: isColored)
            return diagnostics.map { printer.render($0) }.joined()
        case .json:
            return JSON(["formatVersion": .integer(1), "diagnostics": .array(diagnostics.map(\.json))]).prettyText
                + "\n"
        case .github: return diagnostics.map(\.annotation).joined()
        }
    }
}

extension SourcePosition {
    package var jsonMembers: [JSON.Member] {
        [
            JSON.Member("file", .string(file.path)), JSON.Member("line", .integer(line)),
            JSON.Member("column", .integer(column)),
        ]
    }
}

extension Diagnostic {
    package var json: JSON {
        let others: [JSON] = notes.map {
            .object($0.position.jsonMembers + [JSON.Member("message", .string($0.message))])
        }
        let finding: JSON = JSON([
            "severity": .string(rule.severity.rawValue), "rule": .string(rule.id), "message": .string(message),
            "fix": .string(fix), "notes": .array(others),
        ])
        return .object(position.jsonMembers + (finding.members ?? []))
    }

    fileprivate var annotation: String {
        let isOnDisk: Bool = position.file.isOnDisk
        let lines: [String] =
            [isOnDisk ? message : "\(position): \(message)", "fix: \(fix)"]
            + notes.map { "\($0.position): note: \($0.message)" }
        let body: String = lines.map { percentEncoded($0.printable, reserving: "%") }.joined(separator: "%0A")
        let file: String = percentEncoded(position.file.path, reserving: "%\r\n:,")
        let place: String = isOnDisk ? "file=\(file),line=\(position.line),col=\(position.column)," : ""
        return "::\(rule.severity.rawValue) \(place)title=\(rule.id)::\(body)\n"
    }

    private func percentEncoded(_ text: String, reserving reserved: String) -> String {
        text.unicodeScalars.map { scalar in
            guard reserved.unicodeScalars.contains(scalar) else { return String(scalar) }
            return (scalar.value < 16 ? "%0" : "%") + String(scalar.value, radix: 16, uppercase: true)
        }
        .joined()
    }
}
