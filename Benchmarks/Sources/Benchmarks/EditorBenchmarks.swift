import Foundation

/// Times `schemagen lsp` from the first byte of an edit to the last of its answer, on one file of 100 linked entities.
func benchmarkEditor() throws {
    let tool: String = try pluginTool(in: products)
    let path: String = try write(editedSchema(steps: 0), to: "editor/Wide.schema.yaml")
    let server = try EditorConnection(tool: tool, path: path, text: editedSchema(steps: 0))
    let text: String = editedSchema(steps: 0)
    let halfTyped: String = text + "      extra: { to: [Entity7], inverse: "
    let requests: [(name: String, text: String, method: String, cursor: String, proof: String)] = [
        ("Completion in a half-typed file", halfTyped, "completion", "[Entity7], inverse: ", "none"),
        ("Hover on an entity", text, "hover", "  Entity5", "Deletes"),
        ("References", text, "references", "  Entity5", "range"),
        ("Outline", text, "documentSymbol", "  Entity5", "Entity99"),
        ("Rename", text, "rename", "  Entity5", "renamedFrom"),
    ]
    try reportLatency("Diagnostics") { try server.diagnose(text + "      extra: Entty1?\n", finding: "unknown-entity") }
    for request in requests {
        try reportLatency(request.name) {
            try server.ask(request.method, after: request.cursor, in: request.text, finding: request.proof)
        }
    }
    // Each check now reads the migrations, compiles their SQL and follows the way from the release.
    for step in 1...5 {
        try run([tool, "release", "\(step)", "--schema", path])
        try write(editedSchema(steps: step), to: "editor/Wide.schema.yaml")
        try run([tool, "migration", "add", "step\(step)", "--schema", path])
    }
    let released: String = editedSchema(steps: 5)
    try reportLatency("Diagnostics, with five releases and migrations") {
        // The check of the history that this starts is still running when the next edit comes.
        _ = try server.diagnose(released, finding: "diagnostics")
        return try server.diagnose(released + "      extra: Entty1?\n", finding: "unknown-entity")
    }
    try reportLatency("A loss since the last of those releases", target: nil) {
        _ = try server.diagnose(released + "      extra: Entty1?\n", finding: "unknown-entity")
        return try server.diagnose(
            released.replacing("field11:", with: "other:", maxReplacements: 1), finding: "destructive")
    }
}

private func reportLatency(_ name: String, target: Double? = 1, _ work: @escaping () throws -> Double) throws {
    let times: [Double] = try samples(rounds: 21, [work])[0]
    report("\(name), and 100 ms", times, times.map { _ in 100 }, target: target)
}

private func editedSchema(steps: Int) -> String {
    let types: [String] = ["String", "Int", "Double", "Bool"]
    let fields: String = (0..<12).map { "      field\($0): \(types[$0 % 4])\n" }.joined()
    let added: String = (0..<steps).map { "      added\($0): Int?\n" }.joined()
    let entities: [String] = (0..<100).map {
        """
          Entity\($0):
            attributes:
        \(fields)\($0 == 0 ? added : "")    relationships:
              parent: { to: "Entity\(($0 + 99) % 100)?", inverse: children }
              children: { to: [Entity\(($0 + 1) % 100)], deleteRule: \($0 % 10 == 9 ? "nullify" : "cascade") }

        """
    }
    return "schema: Wide\nentities:\n" + entities.joined()
}

/// An editor's side of the pipes, with one file open.
private final class EditorConnection {
    private let process: Process = Process()
    private let input: Pipe = Pipe()
    private let output: Pipe = Pipe()
    private let uri: String
    private var buffer: Data = Data()
    private var version: Int = 0

    init(tool: String, path: String, text: String) throws {
        uri = URL(filePath: path).absoluteString
        process.executableURL = URL(filePath: tool)
        (process.arguments, process.standardInput, process.standardOutput) = (["lsp"], input, output)
        try process.run()
        try send(message("initialize", [:], id: 0))
        try send(message("textDocument/didOpen", ["textDocument": ["uri": uri, "version": 0, "text": text]]))
        _ = try receive("publishDiagnostics")
    }

    deinit { try? input.fileHandleForWriting.close() }

    /// Until diagnostics come that have a word in them.
    func diagnose(_ text: String, finding proof: String) throws -> Double {
        let edit: Data = try change(to: text)
        return try time {
            try send(edit)
            while try !receive("publishDiagnostics").contains(proof) {}
        }
    }

    /// The request follows the edit at once, and so competes with the check that the edit starts.
    func ask(_ method: String, after cursor: String, in text: String, finding proof: String) throws -> Double {
        let end: String.Index = text.range(of: cursor, options: .backwards)?.upperBound ?? text.endIndex
        let lines: [Substring] = text[..<end].split(separator: "\n", omittingEmptySubsequences: false)
        let position: [String: Int] = ["line": lines.count - 1, "character": lines[lines.count - 1].utf16.count]
        let params: [String: Any] = ["textDocument": ["uri": uri], "position": position, "newName": "Renamed"]
        let messages: Data = try change(to: text) + message("textDocument/" + method, params, id: 1)
        var isChecked: Bool = false
        let elapsed: Double = try time {
            try send(messages)
            var answer: String = try receive("jsonrpc")
            if answer.prefix(100).contains("publishDiagnostics") {
                (isChecked, answer) = (true, try receive("jsonrpc"))
            }
            try require(proof, in: answer)
        }
        if !isChecked { _ = try receive("publishDiagnostics") }
        return elapsed
    }

    private func change(to text: String) throws -> Data {
        version += 1
        return try message(
            "textDocument/didChange",
            ["textDocument": ["uri": uri, "version": version], "contentChanges": [["text": text]]])
    }

    private func message(_ method: String, _ params: [String: Any], id: Int? = nil) throws -> Data {
        var members: [String: Any] = ["jsonrpc": "2.0", "method": method, "params": params]
        members["id"] = id
        let body: Data = try JSONSerialization.data(withJSONObject: members)
        return Data("Content-Length: \(body.count)\r\n\r\n".utf8) + body
    }

    private func send(_ data: Data) throws { try input.fileHandleForWriting.write(contentsOf: data) }

    private func require(_ proof: String, in answer: String) throws {
        guard answer.utf8.contains(proof.utf8) else { throw Failure("no \(proof) in \(answer.prefix(500))") }
    }

    /// The next message that has a word near its start.
    private func receive(_ word: String) throws -> String {
        while true {
            if let gap = buffer.range(of: Data("\r\n\r\n".utf8)),
                let length = Int(String(decoding: buffer[..<gap.lowerBound].dropFirst(16), as: UTF8.self)),
                buffer[gap.upperBound...].count >= length
            {
                let body = String(decoding: buffer[gap.upperBound...].prefix(length), as: UTF8.self)
                buffer = Data(buffer[gap.upperBound...].dropFirst(length))
                if body.prefix(100).contains(word) { return body }
                continue
            }
            let data: Data = output.fileHandleForReading.availableData
            guard !data.isEmpty else { throw Failure("the server has ended") }
            buffer += data
        }
    }
}
