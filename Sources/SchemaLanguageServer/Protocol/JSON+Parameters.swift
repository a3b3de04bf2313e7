import SchemaIR

// The parts of a message, by paths such as `position.line`.
extension JSON {
    func value(at path: String) -> JSON? { path.split(separator: ".").reduce(self) { $0?[String($1)] } }

    func flag(at path: String) -> Bool { value(at: path) == .bool(true) }

    func string(at path: String) throws(ResponseError) -> String {
        guard let text = value(at: path)?.string else { throw ResponseError(.invalidParams, "'\(path)' must be text") }
        return text
    }

    func position(at path: String) throws(ResponseError) -> EditorPosition {
        guard let line = value(at: path + ".line")?.number.flatMap({ Int($0) }), line >= 0,
            let character = value(at: path + ".character")?.number.flatMap({ Int($0) }), character >= 0
        else { throw ResponseError(.invalidParams, "'\(path)' must have a 'line' and a 'character', 0 or more") }
        return EditorPosition(line: line, character: character)
    }
}

/// A place as the protocol gives it. Both count from 0, and `character` counts UTF-16 code units.
struct EditorPosition: Sendable {
    let line: Int
    let character: Int

    var json: JSON { JSON(["line": .integer(line), "character": .integer(character)]) }
}

/// What an editor has said that it can take.
struct ClientCapabilities: Sendable {
    let hasMarkdown: Bool
    let hasVersionedEdits: Bool
    let watchesFiles: Bool

    init(_ capabilities: JSON) {
        hasMarkdown =
            capabilities.value(at: "textDocument.hover.contentFormat")?.elements?.contains(.string("markdown")) == true
        hasVersionedEdits = capabilities.flag(at: "workspace.workspaceEdit.documentChanges")
        watchesFiles = capabilities.flag(at: "workspace.didChangeWatchedFiles.dynamicRegistration")
    }
}
