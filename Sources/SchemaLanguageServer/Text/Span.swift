import SchemaCompiler
import SchemaIR

/// A stretch of a file.
struct Span: Hashable {
    let text: SourceText
    let range: Range<Int>

    init(_ range: Range<Int>, in text: SourceText) { (self.range, self.text) = (range, text) }

    /// The protocol's `Range`.
    var json: JSON {
        JSON(["start": text.position(at: range.lowerBound).json, "end": text.position(at: range.upperBound).json])
    }

    /// A cursor just after a word is on that word.
    func touches(_ offset: Int) -> Bool { range.lowerBound <= offset && offset <= range.upperBound }

    static func == (left: Span, right: Span) -> Bool { left.text === right.text && left.range == right.range }

    func hash(into hasher: inout Hasher) { hasher.combine(range) }
}

/// New text for a stretch of a file.
struct Edit {
    let span: Span
    let replacement: String

    var json: JSON { JSON(["range": span.json, "newText": .string(replacement)]) }
}

extension SourceText {
    func replace(_ range: Range<Int>, with replacement: String) -> Edit {
        Edit(span: Span(range, in: self), replacement: replacement)
    }

    func insert(_ addition: String, at offset: Int) -> Edit { replace(offset..<offset, with: addition) }

    /// The edits of this file among some, in order. Those that touch are joined, since editors differ on which goes first.
    func own(_ edits: [Edit]) -> [Edit] {
        let sorted: [Edit] = edits.filter { $0.span.text === self }.sorted {
            ($0.span.range.lowerBound, $0.span.range.count) < ($1.span.range.lowerBound, $1.span.range.count)
        }
        return sorted.reduce(into: []) { joined, edit in
            guard let last = joined.last, last.span.range.upperBound >= edit.span.range.lowerBound else {
                return joined.append(edit)
            }
            let end: Int = max(last.span.range.upperBound, edit.span.range.upperBound)
            joined[joined.count - 1] = replace(
                last.span.range.lowerBound..<end, with: last.replacement + edit.replacement)
        }
    }

    func applying(_ edits: [Edit]) -> SourceFile {
        var result: String = ""
        var next: Int = 0
        for edit in own(edits) {
            result += self[next..<edit.span.range.lowerBound] + edit.replacement
            next = edit.span.range.upperBound
        }
        return SourceFile(path: path, text: result + self[next..<scalars.count])
    }
}
