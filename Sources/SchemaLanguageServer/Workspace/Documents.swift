import Foundation
import SchemaCompiler
import SchemaIR

/// A file that is open in the editor.
struct Document: Sendable {
    let uri: String
    let version: JSON?
    /// Its path has no link to a folder in it. A buffer that has no file has its URI as its path.
    let file: SourceFile

    var path: String { file.path }
    var hasFile: Bool { path != uri }
}

/// The open files at one moment, and the way between their paths and the editor's URIs.
struct Documents: Sendable {
    private var byURI: [String: Document] = [:]
    /// Goes up with each change.
    private(set) var generation: Int = 0
    private(set) var listings: FolderListings = FolderListings()

    subscript(uri: String) -> Document? { byURI[uri] }
    var all: [Document] { byURI.values.sorted { $0.uri < $1.uri } }
    /// Under their paths.
    var files: [String: SourceFile] { Dictionary(all.map { ($0.path, $0.file) }) { first, _ in first } }

    mutating func open(_ params: JSON) throws(ResponseError) {
        let uri: String = try params.string(at: "textDocument.uri")
        let text: String = try params.string(at: "textDocument.text")
        let path: String? = Documents.writtenPath(of: uri).map(Documents.normalized)
        // Other schemes hold such things as a file's old revision, which would seem to lack the rest of its schema.
        guard path != nil || uri.hasPrefix("untitled:") else { return }
        byURI[uri] = Document(
            uri: uri, version: params.value(at: "textDocument.version"), file: SourceFile(path: path ?? uri, text: text)
        )
        diskDidChange()
    }

    /// - Returns: The URI of the file.
    mutating func change(_ params: JSON) throws(ResponseError) -> String {
        let uri: String = try params.string(at: "textDocument.uri")
        guard let changes = params["contentChanges"]?.elements else {
            throw ResponseError(.invalidParams, "'contentChanges' must be a list")
        }
        guard var file = byURI[uri]?.file else { return uri }
        for change in changes {
            let new: String = try change.string(at: "text")
            guard change["range"] ?? .null != .null else {
                file = SourceFile(path: file.path, text: new)
                continue
            }
            let text = SourceText(file)
            let start: Int = text.offset(of: try change.position(at: "range.start"))
            let end: Int = text.offset(of: try change.position(at: "range.end"))
            file = text.applying([text.replace(start..<max(start, end), with: new)])
        }
        byURI[uri] = Document(uri: uri, version: params.value(at: "textDocument.version"), file: file)
        generation += 1
        return uri
    }

    mutating func close(_ params: JSON) throws(ResponseError) {
        byURI[try params.string(at: "textDocument.uri")] = nil
        diskDidChange()
    }

    mutating func diskDidChange() {
        listings = FolderListings()
        generation += 1
    }

    func document(at path: String) -> Document? { all.first { $0.path == path } }

    /// The editor's text, or else the disk's.
    func read(_ path: String) throws(FileError) -> SourceFile {
        if let document = document(at: path) { return document.file }
        return Documents.asShown(try SourceFile(contentsOf: path))
    }

    /// An editor shows no byte order mark, and its positions do not count one.
    static func asShown(_ file: SourceFile) -> SourceFile {
        if file.bytes.starts(with: [0xEF, 0xBB, 0xBF]) {
            return SourceFile(path: file.path, bytes: Array(file.bytes[3...]))
        }
        guard file.bytes.starts(with: [0xFF, 0xFE]) || file.bytes.starts(with: [0xFE, 0xFF]),
            let text = String(bytes: file.bytes, encoding: .utf16)
        else { return file }
        return SourceFile(path: file.path, text: text)
    }

    /// The editor's name for a file. One that is not open is reached through the same links as an open one, or the editor
    /// would take it for a file outside the project.
    func uri(of path: String) -> String {
        if let document = document(at: path) { return document.uri }
        for document in all {
            guard var written = Documents.writtenPath(of: document.uri)?.split(separator: "/") else { continue }
            var real: [Substring] = document.path.split(separator: "/")
            while let last = real.last, last == written.last { (real, written) = (real.dropLast(), written.dropLast()) }
            let parts: [Substring] = path.split(separator: "/")
            guard real != written, parts.starts(with: real) else { continue }
            return Documents.uri(written + parts.dropFirst(real.count))
        }
        return Documents.uri(path.split(separator: "/"))
    }

    func location(of span: Span) -> JSON { JSON(["uri": .string(uri(of: span.text.path)), "range": span.json]) }

    /// With versions, an editor refuses edits that were worked out for a text that it no longer has.
    func workspaceEdit(_ edits: [Edit], for capabilities: ClientCapabilities) -> JSON {
        let texts: [String: SourceText] = Dictionary(edits.map { ($0.span.text.path, $0.span.text) }) { first, _ in
            first
        }
        let files: [(path: String, edits: JSON)] = texts.sorted { $0.key < $1.key }.map {
            ($0.key, .array($0.value.own(edits).map(\.json)))
        }
        guard capabilities.hasVersionedEdits else {
            return JSON(["changes": .object(files.map { JSON.Member(uri(of: $0.path), $0.edits) })])
        }
        let changes: [JSON] = files.map { path, edits in
            let name = JSON(["uri": .string(uri(of: path)), "version": document(at: path)?.version ?? .null])
            return JSON(["textDocument": name, "edits": edits])
        }
        return JSON(["documentChanges": .array(changes)])
    }

    /// One spelling for each file. The file itself need not exist, and may be a link.
    static func normalized(_ path: String) -> String {
        let url = URL(fileURLWithPath: path)
        let folder: String = SchemaFiles.resolved(url.deletingLastPathComponent().path)
        return (folder == "/" ? "" : folder) + "/" + url.lastPathComponent
    }

    private static func writtenPath(of uri: String) -> String? {
        URL(string: uri).flatMap { $0.isFileURL && $0.path.hasPrefix("/") ? $0.path : nil }
    }

    private static func uri(_ parts: [Substring]) -> String {
        URL(fileURLWithPath: "/" + parts.joined(separator: "/"), isDirectory: false).absoluteString
    }
}
