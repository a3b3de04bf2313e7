import Foundation
import SchemaIR
import SchemaTestSupport
import Testing

/// An editor on a folder of its own. In a text that it is given, `‸` marks the cursor.
///
/// It works out positions and applies edits by itself, in UTF-16, and shares no code with the server.
final class Editor {
    struct Refusal: Error {
        let code: Int?
        let message: String
    }

    static let capable = """
        {"workspace": {"workspaceEdit": {"documentChanges": true}},
         "textDocument": {"hover": {"contentFormat": ["markdown"]}, "rename": {"prepareSupport": true}}}
        """

    let folder: TemporaryFolder
    let server: ServerProcess
    /// What the server has sent that is neither an answer nor diagnostics.
    private(set) var others: [JSON] = []
    /// How many diagnostics each message of them has had.
    private(set) var counts: [Int] = []
    private var buffers: [String: (text: String, version: Int)] = [:]
    private var published: [String: JSON] = [:]
    private var cursor: (name: String, position: JSON) = ("", .null)
    private var counter = 0

    init(_ files: [String: String] = [:], capabilities: String = capable) throws {
        (folder, server) = (try TemporaryFolder(), try ServerProcess())
        for (name, text) in files { try folder.write(name, text) }
        try request("initialize", JSON(["capabilities": try JSON(parsing: capabilities)]))
        try notify("initialized", .object([]))
    }

    func uri(_ name: String) -> String {
        name.hasPrefix("untitled:") ? name : folder.url.appending(path: name).absoluteString
    }

    func name(_ uri: JSON) -> String {
        uri.string.map {
            $0.hasPrefix("file:") ? URL(string: $0)?.path.replacing(folder.url.path + "/", with: "") ?? $0 : $0
        } ?? ""
    }

    func text(_ name: String = "A.schema.yaml") throws -> String {
        try buffers[name]?.text ?? String(folder.read(name).trimmingPrefix("\u{FEFF}"))
    }

    /// Opens a buffer with the text, or changes the one that is open. The disk is left as it is.
    func type(_ marked: String, in name: String = "A.schema.yaml") throws {
        let units = Array(marked.utf16)
        if let mark = units.firstIndex(of: 0x2038) {
            let line = Editor.lineStarts(units).lastIndex { $0 <= mark } ?? 0
            cursor = (
                name, JSON(["line": .integer(line), "character": .integer(mark - Editor.lineStarts(units)[line])])
            )
        }
        let text = String(decoding: units.filter { $0 != 0x2038 }, as: UTF16.self)
        counter += 1
        let isOpen = buffers.updateValue((text, counter), forKey: name) != nil
        let document = JSON([
            "uri": .string(uri(name)), "version": .integer(counter), "text": isOpen ? nil : .string(text),
        ])
        try notify(
            isOpen ? "textDocument/didChange" : "textDocument/didOpen",
            JSON(["textDocument": document, "contentChanges": isOpen ? .array([JSON(["text": .string(text)])]) : nil]))
    }

    func close(_ name: String) throws {
        buffers[name] = nil
        try notify("textDocument/didClose", JSON(["textDocument": JSON(["uri": .string(uri(name))])]))
    }

    func notify(_ method: String, _ params: JSON) throws {
        try server.send(JSON(["jsonrpc": .string("2.0"), "method": .string(method), "params": params]).text)
    }

    @discardableResult
    func request(_ method: String, _ params: JSON) throws -> JSON {
        counter += 1
        try server.send(
            JSON(["jsonrpc": .string("2.0"), "id": .integer(counter), "method": .string(method), "params": params]).text
        )
        while true {
            let message = try server.receive()
            if message["method"] == .string("textDocument/publishDiagnostics") {
                published[name(message.at("params.uri"))] = message.at("params")
                counts.append(message.at("params.diagnostics").list.count)
            } else if message["id"] != .integer(counter) {
                others.append(message)
            } else if let error = message["error"] {
                throw Refusal(code: error.at("code").integer, message: error.at("message").string ?? "")
            } else {
                return try #require(message["result"])
            }
        }
    }

    /// A request at the cursor.
    func ask(_ method: String, _ more: KeyValuePairs<String, JSON?> = [:]) throws -> JSON {
        let place = JSON([
            "textDocument": JSON(["uri": .string(uri(cursor.name))]), "position": cursor.position,
            "range": JSON(["start": cursor.position, "end": cursor.position]),
        ])
        return try request("textDocument/" + method, .object((place.members ?? []) + (JSON(more).members ?? [])))
    }

    /// The latest diagnostics of a file. Quick fixes are answered only after those have been sent.
    func diagnostics(_ name: String = "A.schema.yaml") throws -> [JSON] {
        let start = JSON(["line": .integer(0), "character": .integer(0)])
        try request(
            "textDocument/codeAction",
            JSON(["textDocument": JSON(["uri": .string(uri(name))]), "range": JSON(["start": start, "end": start])]))
        if let version = buffers[name]?.version { #expect(published[name]?.at("version").integer == version) }
        return published[name]?.at("diagnostics").list ?? []
    }

    /// Each as its rule and the text that it underlines.
    func findings(_ name: String = "A.schema.yaml") throws -> [String] {
        try diagnostics(name).map { "\($0.at("code").string ?? ""): \(try text(in: $0.at("range"), of: name))" }
    }

    func text(in range: JSON, of name: String = "A.schema.yaml") throws -> String {
        let units = Array(try text(name).utf16)
        return String(decoding: units[try Editor.offsets(range, in: units)], as: UTF16.self)
    }

    /// A location as its file, its line from 1, and its text.
    func describe(_ location: JSON) throws -> String {
        let file = name(location.at("uri"))
        let line = (location.at("range.start.line").integer ?? -1) + 1
        return "\(file):\(line) \(try text(in: location.at("range"), of: file))"
    }

    func apply(_ workspaceEdit: JSON) throws {
        for change in workspaceEdit.at("documentChanges").list {
            let file = name(change.at("textDocument.uri"))
            #expect(change.at("textDocument.version").integer == buffers[file]?.version)
            try apply(change.at("edits").list, to: file)
        }
    }

    func apply(_ edits: [JSON], to name: String = "A.schema.yaml") throws {
        var units = Array(try text(name).utf16)
        let ranges = try edits.map { try Editor.offsets($0.at("range"), in: units) }
        try #require(zip(ranges, ranges.dropFirst()).allSatisfy { $0.upperBound < $1.lowerBound }, "edits touch")
        for (range, edit) in zip(ranges, edits).reversed() {
            units.replaceSubrange(range, with: (edit.at("newText").string ?? "").utf16)
        }
        try type(String(decoding: units, as: UTF16.self), in: name)
    }

    func rename(to name: String) throws { try apply(ask("rename", ["newName": .string(name)])) }

    private static func lineStarts(_ units: [UInt16]) -> [Int] {
        [0]
            + units.indices.filter { units[$0] == 10 || (units[$0] == 13 && units.dropFirst($0 + 1).first != 10) }.map {
                $0 + 1
            }
    }

    private static func offsets(_ range: JSON, in units: [UInt16]) throws -> Range<Int> {
        let starts = lineStarts(units)
        let ends = try ["start", "end"].map { key in
            let line = try #require(range.at(key + ".line").integer.flatMap { starts.indices.contains($0) ? $0 : nil })
            let character = try #require(range.at(key + ".character").integer)
            try #require(
                character <= units[starts[line]...].prefix { $0 != 10 && $0 != 13 }.count, "past the line's end")
            return starts[line] + character
        }
        try #require(ends[0] <= ends[1])
        return ends[0]..<ends[1]
    }
}
