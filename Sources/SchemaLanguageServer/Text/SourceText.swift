import SchemaCompiler
import SchemaIR

/// A file's text, and the three ways to name a place in it.
///
/// The compiler counts Unicode scalars, and YAML also breaks lines at U+0085, U+2028 and U+2029. An editor counts UTF-16
/// code units, and does not. Everything here works on offsets into `scalars`, which both convert to.
final class SourceText {
    let file: SourceFile
    let scalars: [Unicode.Scalar]
    /// The line break that the file uses.
    let newline: String
    private let typed: SourceText?
    private let yamlLines: [Int]
    private let editorLines: [Int]

    /// Nil if it is not YAML.
    private(set) lazy var root: YAMLNode? = YAMLNode.parse(file, log: DiagnosticLog())

    /// `typed` is the text that the editor has, if this one is a repair of it.
    init(_ file: SourceFile, repairing typed: SourceText? = nil) {
        (self.file, self.typed) = (file, typed)
        let scalars: [Unicode.Scalar] = Array(String(decoding: file.bytes, as: UTF8.self).unicodeScalars)
        var yamlLines: [Int] = [scalars.first == "\u{FEFF}" ? 1 : 0]
        var editorLines: [Int] = [0]
        for (offset, scalar) in scalars.enumerated() where scalar.isLineBreak {
            if scalar == "\r", offset + 1 < scalars.count, scalars[offset + 1] == "\n" { continue }
            yamlLines.append(offset + 1)
            if scalar.isASCII { editorLines.append(offset + 1) }
        }
        let firstBreak: ArraySlice<Unicode.Scalar> = scalars.prefix(editorLines.dropFirst().first ?? 0).suffix(2)
        newline = firstBreak == ["\r", "\n"] ? "\r\n" : firstBreak.last == "\r" ? "\r" : "\n"
        (self.scalars, self.yamlLines, self.editorLines) = (scalars, yamlLines, editorLines)
    }

    var path: String { file.path }

    /// Nil outside the text.
    subscript(offset: Int) -> Unicode.Scalar? { scalars.indices.contains(offset) ? scalars[offset] : nil }
    subscript(range: Range<Int>) -> String { String(String.UnicodeScalarView(scalars[range])) }

    func offset(of position: SourcePosition) -> Int {
        position.line > yamlLines.count
            ? scalars.count : min(yamlLines[position.line - 1] + position.column - 1, scalars.count)
    }

    /// A position past the end of its line stands for that end.
    func offset(of position: EditorPosition) -> Int {
        guard position.line < editorLines.count else { return scalars.count }
        var units: Int = 0
        return skip(from: editorLines[position.line]) { scalar in
            units += scalar.utf16.count
            return units <= position.character && scalar != "\n" && scalar != "\r"
        }
    }

    func position(at offset: Int) -> EditorPosition {
        let line: Int = SourceText.line(holding: offset, among: editorLines)
        let position = EditorPosition(
            line: line, character: scalars[editorLines[line]..<offset].reduce(0) { $0 + $1.utf16.count })
        return typed.map { $0.position(at: $0.offset(of: position)) } ?? position
    }

    /// The YAML line that holds an offset, without its break.
    func line(at offset: Int) -> Range<Int> {
        let start: Int = yamlLines[SourceText.line(holding: offset, among: yamlLines)]
        return start..<skip(from: start) { !$0.isLineBreak }
    }

    /// The YAML lines after the one that holds an offset.
    func lines(after offset: Int) -> some Sequence<Range<Int>> {
        yamlLines.dropFirst(SourceText.line(holding: offset, among: yamlLines) + 1).lazy.map(line)
    }

    /// The first offset from `start` whose scalar does not match, or the end.
    func skip(from start: Int, while matches: (Unicode.Scalar) -> Bool) -> Int {
        var offset: Int = start
        while offset < scalars.count, matches(scalars[offset]) { offset += 1 }
        return offset
    }

    /// The start of the run of matching scalars that ends at `end`.
    func skipBack(from end: Int, while matches: (Unicode.Scalar) -> Bool) -> Int {
        var offset: Int = end
        while offset > 0, matches(scalars[offset - 1]) { offset -= 1 }
        return offset
    }

    private static func line(holding offset: Int, among starts: [Int]) -> Int {
        var (low, high): (Int, Int) = (0, starts.count - 1)
        while low < high {
            let middle: Int = (low + high + 1) / 2
            if starts[middle] <= offset { low = middle } else { high = middle - 1 }
        }
        return low
    }
}

extension Unicode.Scalar {
    /// As YAML sees it.
    var isLineBreak: Bool { self == "\n" || self == "\r" || value == 0x85 || value == 0x2028 || value == 0x2029 }
    var isBlank: Bool { self == " " || self == "\t" }
    var isSpace: Bool { isBlank || isLineBreak }
    var isQuote: Bool { self == "\"" || self == "'" }
    /// Whether a word that has no quotes can go on with it inside brackets.
    var continuesWord: Bool { !isSpace && !",[]{}".unicodeScalars.contains(self) }
}
