import Foundation
import SchemaIR

/// `schemagen lsp`: the Language Server Protocol, for schemas, migrations and the project file.
///
/// It holds nothing but the text of the open files. Each request compiles them afresh, so no answer can be out of date.
package final class LanguageServer {
    private let client: Client
    private let version: String
    private let checker: Checker
    private var documents: Documents = Documents()
    /// Nil until `initialize`.
    private var capabilities: ClientCapabilities?
    private var isShutDown: Bool = false

    private init(output: FileHandle, version: String) {
        client = Client(output)
        checker = Checker(client: client)
        self.version = version
    }

    /// Serves until `exit` or the end of the input.
    /// - Returns: Whether the editor asked for `shutdown` first, as it should.
    package static func serve(input: FileHandle, output: FileHandle, version: String) -> Bool {
        let server = LanguageServer(output: output, version: version)
        var reader = MessageReader(input)
        while true {
            do {
                guard let message = try reader.next(), message["method"] != .string("exit") else { break }
                server.handle(message)
            } catch {
                server.client.respond(to: .null, with: error)
            }
        }
        return server.isShutDown
    }

    private func handle(_ message: JSON) {
        let id: JSON? = message["id"].flatMap { $0.string != nil || $0.number != nil ? $0 : nil }
        if message["method"] == nil, message["result"] != nil || message["error"] != nil { return }
        guard let method = message["method"]?.string, id != nil || message["id"] == nil else {
            let error = ResponseError(.invalidRequest, "a request needs a 'method', and a number or text as its 'id'")
            return client.respond(to: id ?? .null, with: error)
        }
        let params: JSON = message["params"] ?? .null
        do {
            guard let id else { return try notice(method, params) }
            if let result = try answer(method, params, id: id) { client.respond(to: id, with: result) }
        } catch {
            guard let id else { return client.log(error: "\(method): \(error.message)") }
            client.respond(to: id, with: error)
        }
    }

    /// Nil if the answer is sent later.
    private func answer(_ method: String, _ params: JSON, id: JSON) throws(ResponseError) -> JSON? {
        if method == "initialize" { return try initialize(params) }
        guard let capabilities else { throw ResponseError(.serverNotInitialized, "send 'initialize' first") }
        guard !isShutDown else { throw ResponseError(.invalidRequest, "the server has been shut down") }
        switch method {
        case "shutdown":
            isShutDown = true
            checker.wait()
            return .null
        case "textDocument/codeAction":
            let uri: String = try params.string(at: "textDocument.uri")
            let range: (EditorPosition, EditorPosition) = (
                try params.position(at: "range.start"), try params.position(at: "range.end")
            )
            checker.offerFixes(in: uri, between: range, capabilities: capabilities, id: id)
            return nil
        default:
            let requests = DocumentRequests(documents: documents, capabilities: capabilities, params: params)
            return try requests.answer(method)
        }
    }

    private func initialize(_ params: JSON) throws(ResponseError) -> JSON {
        guard capabilities == nil else { throw ResponseError(.invalidRequest, "the server is initialized already") }
        capabilities = ClientCapabilities(params["capabilities"] ?? .null)
        let yes: JSON = .bool(true)
        // Whole texts, so that a message that is lost is made good by the next.
        let sync = JSON(["openClose": yes, "change": .integer(1), "save": yes])
        let canPrepare: Bool = params.flag(at: "capabilities.textDocument.rename.prepareSupport")
        let offered = JSON([
            "textDocumentSync": sync, "completionProvider": JSON(["triggerCharacters": .strings(["["])]),
            "hoverProvider": yes, "definitionProvider": yes, "referencesProvider": yes,
            "documentHighlightProvider": yes, "documentSymbolProvider": yes,
            "codeActionProvider": JSON(["codeActionKinds": .strings(["quickfix"])]),
            "renameProvider": canPrepare ? JSON(["prepareProvider": yes]) : yes,
        ])
        return JSON([
            "capabilities": offered, "serverInfo": JSON(["name": .string("schemagen"), "version": .string(version)]),
        ])
    }

    private func notice(_ method: String, _ params: JSON) throws(ResponseError) {
        guard let capabilities, !isShutDown else { return }
        var edited: String?
        switch method {
        case "initialized": return capabilities.watchesFiles ? watchFiles() : ()
        case "textDocument/didChange": edited = try documents.change(params)
        case "textDocument/didOpen": try documents.open(params)
        case "textDocument/didClose": try documents.close(params)
        case "textDocument/didSave", "workspace/didChangeWatchedFiles": documents.diskDidChange()
        default: return
        }
        checker.check(documents, edited: edited)
    }

    /// A checkout or a command changes files that are not open.
    private func watchFiles() {
        let registration = JSON([
            "id": .string("yaml"), "method": .string("workspace/didChangeWatchedFiles"),
            "registerOptions": JSON(["watchers": .array([JSON(["globPattern": .string("**/*.{yaml,yml}")])])]),
        ])
        client.request("client/registerCapability", JSON(["registrations": .array([registration])]))
    }
}
