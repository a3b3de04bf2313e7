import Foundation
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct ProtocolTests {
    private let initialize = #"{"jsonrpc":"2.0","id":"première","method":"initialize","params":{"capabilities":{}}}"#

    private static func framed(_ body: String, length: Int? = nil) -> String {
        "Content-Length: \(length ?? body.utf8.count)\r\n\r\n" + body
    }

    @Test(arguments: [
        (framed("{not json"), -32700),
        (framed(""), -32700),
        (framed(String(repeating: "[", count: 100_000)), -32700),
        (framed(#"{"id":1,"method":"\ud83d"}"#), -32700),
        // A length in characters, and one that reaches into the next message.
        (framed(#"{"id":1,"method":"éééé"}"#, length: 24), -32700),
        (framed(#"{"id":1,"method":"x"}"#, length: 50), -32700),
        (framed("{}", length: -2), -32700),
        (framed("{}", length: 1 << 40), -32700),
        ("Content-Length: many\r\n\r\n{}", -32700),
        (#"{"id":1,"method":"x"}"# + "\n", -32700),
        (framed("[]"), -32600),
        (framed(#"{"id":1}"#), -32600),
        (framed(#"{"id":[],"method":"shutdown"}"#), -32600),
        (framed(#"{"id":1,"method":"textDocument/hover"}"#), -32002),
    ])
    func aMalformedMessageGetsAnErrorAndTheNextIsAnswered(bytes: String, code: Int) throws {
        let server = try ServerProcess()
        try server.write((bytes + Self.framed(initialize)).utf8)
        #expect(try server.receive().at("error.code").integer == code)
        let answer = try server.receive()
        #expect(answer.at("id").string == "première" && answer.at("result.serverInfo.name").string == "schemagen")
    }

    @Test func aMessageMayComeByteByByteWithOtherHeaders() throws {
        let server = try ServerProcess(arguments: ["--stdio"])
        let headers =
            "content-length: \(initialize.utf8.count)\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8"
        for byte in (headers + "\r\n\r\n" + initialize).utf8 { try server.write([byte]) }
        #expect(try server.receive().at("result.capabilities.hoverProvider") == .bool(true))
    }

    @Test(arguments: [
        ("textDocument/formatting", "{}", -32601),
        ("initialize", "{}", -32600),
        ("textDocument/hover", "null", -32602),
        ("textDocument/hover", #"{"textDocument":{"uri":3},"position":{"line":0,"character":0}}"#, -32602),
        ("textDocument/completion", #"{"textDocument":{"uri":""},"position":{"line":-1,"character":0}}"#, -32602),
        ("textDocument/rename", #"{"textDocument":{"uri":""},"position":{"line":0,"character":0}}"#, -32602),
    ])
    func aRequestThatMakesNoSenseIsRefused(method: String, params: String, code: Int) throws {
        let editor = try Editor()
        #expect(
            #expect(throws: Editor.Refusal.self) { try editor.request(method, JSON(parsing: params)) }?.code == code)
        try editor.type("schema: A\nentities: { B: { attributes: { n: Strng } } }")
        #expect(try editor.findings() == ["unknown-type: Strng"])
    }

    @Test func aBadNotificationIsLoggedAndAnUnknownOneIgnored() throws {
        let editor = try Editor()
        try editor.notify("$/cancelRequest", JSON(["id": .integer(1)]))
        try editor.notify("textDocument/didOpen", .null)
        #expect(try editor.diagnostics().isEmpty)
        #expect(
            editor.others.map { $0.at("params.message").string } == [
                "textDocument/didOpen: 'textDocument.uri' must be text"
            ])
    }

    @Test func aPositionPastTheEndAndAFileThatIsNotOpenGetNothing() throws {
        let editor = try Editor()
        try editor.type("schema: A")
        for (name, line) in [("A.schema.yaml", Int.max), ("B.schema.yaml", 0)] {
            let position = JSON(["line": .integer(line), "character": .integer(Int.max)])
            let params = JSON(["textDocument": JSON(["uri": .string(editor.uri(name))]), "position": position])
            #expect(try editor.request("textDocument/definition", params) == .null)
        }
    }

    @Test(arguments: [true, false])
    func theExitStatusSaysWhetherShutdownCameFirst(isOrderly: Bool) throws {
        let editor = try Editor()
        if isOrderly {
            #expect(try editor.request("shutdown", .null) == .null)
            #expect(#expect(throws: Editor.Refusal.self) { try editor.ask("hover") }?.code == -32600)
        }
        try editor.notify("exit", .null)
        #expect(throws: ServerProcess.Failure.self) { try editor.server.receive() }
        #expect(editor.server.status() == (isOrderly ? 0 : 1))
    }

    @Test func aChangeThatGivesARangeIsAppliedToIt() throws {
        let editor = try Editor()
        try editor.type("schema: A # 😀\nentities: { 𝒜: { attributes: { n: ‸Int } } }")
        let range = #"{"start":{"line":1,"character":35},"end":{"line":1,"character":38}}"#
        try editor.notify(
            "textDocument/didChange",
            JSON(
                parsing:
                    #"{"textDocument":{"uri":"\#(editor.uri("A.schema.yaml"))"},"contentChanges":[{"range":\#(range),"text":"URL"}]}"#
            ))
        try editor.notify("$/setTrace", .null)
        #expect(try editor.ask("documentSymbol").list[0].at("children").list[0].at("detail").string == "URL")
    }

    @Test func aPlainerEditorGetsPlainerAnswers() throws {
        let editor = try Editor(
            capabilities: #"{"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}"#)
        try editor.type("schema: A\nentities: { B: { attributes: { ‸n: { type: Int, doc: a_b } } } }")
        #expect(
            try editor.ask("hover").at("contents")
                == JSON(["kind": .string("plaintext"), "value": .string("var n: Int\n\na_b")]))
        #expect(
            try editor.ask("rename", ["newName": .string("m")]).at("changes").members?.map(\.key) == [
                editor.uri("A.schema.yaml")
            ])
        #expect(editor.others.map { $0.at("method").string } == ["client/registerCapability"])
    }
}
