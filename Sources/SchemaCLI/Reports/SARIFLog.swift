import Foundation
import SchemaCompiler
import SchemaIR

/// Findings as a SARIF 2.1.0 log, in the part of the format that GitHub's code scanning reads.
struct SARIFLog {
    private static let schema: String =
        "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

    private let diagnostics: [Diagnostic]
    /// The folder that URIs start from, with no link in its path.
    private let root: String
    private let ruleIDs: [String]
    private let linesByPath: [String: [String]]

    /// Code scanning wants paths from the repository's top, wherever the tool ran. Outside git they start here.
    init(_ diagnostics: [Diagnostic]) {
        self.diagnostics = diagnostics
        root = (try? GitCommand(folder: ".", subject: "the repository").top()) ?? SchemaFiles.resolved(".")
        ruleIDs = Set(diagnostics.map(\.rule.id)).sorted()
        let files: [SourceFile] = diagnostics.flatMap { [$0.position.file] + $0.notes.map(\.position.file) }
        linesByPath = Dictionary(files.map { ($0.path, $0) }) { first, _ in first }.mapValues { $0.lines() }
    }

    var json: JSON {
        let driver = JSON([
            "name": .string("schemagen"), "semanticVersion": .string(CommandLineTool.version),
            "rules": .array(ruleIDs.map(rule)),
        ])
        let run = JSON([
            "tool": JSON(["driver": driver]), "columnKind": .string("unicodeCodePoints"),
            "newlineSequences": .strings(["\r\n", "\n", "\r", "\u{85}", "\u{2028}", "\u{2029}"]),
            "results": .array(diagnostics.map(result)),
        ])
        return JSON(["$schema": .string(SARIFLog.schema), "version": .string("2.1.0"), "runs": .array([run])])
    }

    private func rule(_ id: String) -> JSON {
        let isWarning: Bool = Rule.warnings.contains { $0.id == id }
        let words: [String] = id.split(separator: "-").map {
            ["yaml", "sql", "id"].contains($0) ? $0.uppercased() : String($0)
        }
        let title: String = words.joined(separator: " ")
        let help: String =
            "Each finding says how to fix it. docs/reference/rules.md in schemagen explains '\(id)'."
            + (isWarning ? " Set its level under 'rules' in \(ProjectFile.fileName)." : "")
        return JSON([
            "id": .string(id), "shortDescription": text(title.prefix(1).uppercased() + title.dropFirst()),
            "fullDescription": text("The \(isWarning ? "warning" : "error") '\(id)' of 'schemagen check'."),
            "help": text(help), "defaultConfiguration": JSON(["level": .string(isWarning ? "warning" : "error")]),
        ])
    }

    private func result(_ diagnostic: Diagnostic) -> JSON {
        // Code scanning shows a related location only where the message links to it.
        let links: [String] = diagnostic.notes.enumerated().map { offset, note in
            "note: [\(placed(note.message, at: note.position).replacing(/[\\\[\]]/) { "\\" + $0.output })](\(offset + 1))"
        }
        let lines: [String] = [placed(diagnostic.message, at: diagnostic.position), "fix: " + diagnostic.fix.printable]
        let related: [JSON] = diagnostic.notes.enumerated().map { offset, note in
            JSON([
                "id": .integer(offset + 1), "physicalLocation": location(note.position),
                "message": text(unlinked(placed(note.message, at: note.position))),
            ])
        }
        return JSON([
            "ruleId": .string(diagnostic.rule.id),
            "ruleIndex": ruleIDs.firstIndex(of: diagnostic.rule.id).map(JSON.integer),
            "level": .string(diagnostic.rule.severity.rawValue),
            "message": text((lines.map(unlinked) + links).joined(separator: "\n")),
            "locations": .array([JSON(["physicalLocation": location(diagnostic.position)])]),
            "relatedLocations": related.isEmpty ? nil : .array(related),
        ])
    }

    /// A location cannot name a git revision, so the message does.
    private func placed(_ message: String, at position: SourcePosition) -> String {
        (position.file.isOnDisk ? message : "\(position): \(message)").printable
    }

    /// `[text](target)` in a message is a link, and only the text of a link has escapes. A space breaks it.
    private func unlinked(_ message: String) -> String {
        message.replacing(/\]\(/.matchingSemantics(.unicodeScalar), with: "] (")
    }

    /// A single brace would begin a placeholder.
    private func text(_ message: String) -> JSON {
        JSON(["text": .string(message.unicodeScalars.map { $0 == "{" || $0 == "}" ? "\($0)\($0)" : "\($0)" }.joined())])
    }

    /// For a file of a git revision, the start of the file that has its path now, whose lines may be others.
    private func location(_ position: SourcePosition) -> JSON {
        let file: SourceFile = position.file
        let path: String = SchemaFiles.resolved(file.isOnDisk ? file.path : GitArgument(file.path)?.path ?? file.path)
        let isInside: Bool = Paths.isPath(path, in: root)
        let artifact = JSON([
            "uri": .string(isInside ? encoded(Paths.relative(path, from: root)) : "file://" + encoded(path)),
            "uriBaseId": isInside ? .string("%SRCROOT%") : nil,
        ])
        return JSON([
            "artifactLocation": artifact, "region": file.isOnDisk ? region(position) : JSON(["startLine": .integer(1)]),
        ])
    }

    /// The word that starts at a position.
    private func region(_ position: SourcePosition) -> JSON {
        let line: String = linesByPath[position.file.path]?.dropFirst(position.line - 1).first ?? ""
        let rest: Substring.UnicodeScalarView = line.unicodeScalars.dropFirst(position.column - 1)
        let length: Int =
            rest.isEmpty ? 0 : 1 + rest.dropFirst().prefix { !" \t,:]}".unicodeScalars.contains($0) }.count
        return JSON([
            "startLine": .integer(position.line), "startColumn": .integer(position.column),
            "endLine": .integer(position.line), "endColumn": .integer(position.column + length),
        ])
    }

    /// A colon is encoded too, since in a first segment it would end a scheme.
    private func encoded(_ path: String) -> String {
        let plain = CharacterSet(charactersIn: "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/")
        return path.addingPercentEncoding(withAllowedCharacters: plain) ?? path
    }
}
