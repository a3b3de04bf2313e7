import SchemaCompiler
import SchemaIR

/// Answers a request about one open file. A file that is not open, or is none of ours, gets null.
struct DocumentRequests {
    let documents: Documents
    let capabilities: ClientCapabilities
    let params: JSON

    func answer(_ method: String) throws(ResponseError) -> JSON {
        switch method {
        case "textDocument/completion":
            let position: EditorPosition = try params.position(at: "position")
            guard let (document, scope) = try subject() else { return .null }
            return Completion(in: document, at: position, scope: scope)?.json ?? .null
        case "textDocument/documentSymbol":
            guard let (document, scope) = try subject(), scope.holds(document) else { return .null }
            return Outline(of: document.path, in: Analysis(of: scope, repairing: true)).json
        case "textDocument/hover":
            return try atCursor { Hover(at: $0.offset, in: $0.text, of: $0.analysis)?.json(for: capabilities) }
        case "textDocument/definition":
            return try atCursor { $0.symbol.map { location(of: $0.declaration) } }
        case "textDocument/references":
            let withDeclaration: Bool = params.flag(at: "context.includeDeclaration")
            return try atCursor { $0.symbol.map { .array((withDeclaration ? $0.spans : $0.uses).map(location)) } }
        case "textDocument/documentHighlight":
            return try atCursor { cursor in
                cursor.symbol.map {
                    .array($0.spans.filter { $0.text === cursor.text }.map { JSON(["range": $0.json]) })
                }
            }
        case "textDocument/prepareRename":
            return try atCursor { cursor throws(ResponseError) in
                let rename = try Rename(cursor.symbol, in: cursor.analysis)
                return JSON(["range": rename.symbol.found.json, "placeholder": .string(rename.symbol.draft.name)])
            }
        case "textDocument/rename":
            let name: String = try params.string(at: "newName")
            return try atCursor { cursor throws(ResponseError) in
                documents.workspaceEdit(
                    try Rename(cursor.symbol, in: cursor.analysis).edits(to: name, in: cursor.scope), for: capabilities)
            }
        default: throw ResponseError(.methodNotFound, "the method \(method.quotedForMessage) is not supported")
        }
    }

    private struct Cursor {
        let scope: Scope
        let analysis: Analysis
        let text: SourceText
        let offset: Int

        var symbol: Symbol? { Symbol(at: offset, in: text, of: analysis) }
    }

    private func subject() throws(ResponseError) -> (Document, Scope)? {
        documents[try params.string(at: "textDocument.uri")].map { ($0, Scope(of: $0, among: documents)) }
    }

    private func atCursor(_ answer: (Cursor) throws(ResponseError) -> JSON?) throws(ResponseError) -> JSON {
        let position: EditorPosition = try params.position(at: "position")
        guard let (document, scope) = try subject(), scope.holds(document) else { return .null }
        let analysis = Analysis(of: scope, repairing: true)
        guard let text = analysis.text(at: document.path) else { return .null }
        return try answer(Cursor(scope: scope, analysis: analysis, text: text, offset: text.offset(of: position)))
            ?? .null
    }

    private func location(of span: Span) -> JSON { documents.location(of: span) }
}
