import SchemaCompiler

/// Makes YAML of a file that is half typed, so that the rest of it can still be understood.
///
/// A repair adds to the end of a line or blanks a whole one, so everything else keeps its line and column.
enum SyntaxRepair {
    /// Each takes up to nine parses.
    private static let rounds: Int = 8

    private struct Attempt {
        let file: SourceFile
        /// Where the parser stopped, and then where the thing that it was reading starts. None if it did not stop.
        let faults: [SourcePosition]

        init(_ file: SourceFile) {
            let log = DiagnosticLog()
            let stop: Diagnostic? = YAMLNode.parse(file, log: log) == nil ? log.diagnostics.last : nil
            self.file = file
            faults = stop.map { [$0.position] + $0.notes.map(\.position) } ?? []
        }

        var progress: Int { faults.first?.line ?? .max }
    }

    /// The file as it is, if it needs no repair or none is found. The line of `cursor` is never blanked.
    static func repaired(_ file: SourceFile, cursor: EditorPosition? = nil) -> SourceFile {
        var best = Attempt(file)
        guard !best.faults.isEmpty, file.bytes.count <= Limits.fileSize else { return file }
        best = Attempt(closingBrackets(in: SourceText(file)))
        for _ in 0..<rounds where !best.faults.isEmpty {
            let text = SourceText(best.file)
            let stops: [Range<Int>] = best.faults.map { text.line(at: text.offset(of: $0)) }
            let before: Range<Int> = text.line(at: text.skipBack(from: stops[0].lowerBound, while: \.isSpace))
            let typed: [Range<Int>] = cursor.map { [text.line(at: text.offset(of: $0))] } ?? []
            let opened: [Range<Int>] = typed.map { openingLine(of: $0, in: text).lowerBound..<$0.upperBound }
            // Adding loses nothing, so it is tried on every line before any is blanked.
            let edits: [Edit] =
                (typed + opened + [before] + stops).compactMap { completing($0, in: text) }
                + (stops + [before]).filter { !typed.contains($0) }.map { text.replace($0, with: "") }
            var next: Attempt?
            for edit in edits where next?.progress != .max {
                let attempt = Attempt(text.applying([edit]))
                if attempt.file.bytes != best.file.bytes, attempt.progress > next?.progress ?? 0 { next = attempt }
            }
            guard let next else { break }
            best = next
        }
        return best.faults.isEmpty ? best.file : file
    }

    /// Closes what each line leaves open, unless the next goes on with it. The parser would stop only far from there.
    private static func closingBrackets(in text: SourceText) -> SourceFile {
        let lines: [(range: Range<Int>, first: Int)] = ([text.line(at: 0)] + text.lines(after: 0))
            .map { ($0, text.skip(from: $0.lowerBound, while: \.isBlank)) }.filter { $1 < $0.upperBound }
        let edits: [Edit] = zip(lines, lines.dropFirst()).compactMap { line, next in
            let goesOn: Bool =
                next.first - next.range.lowerBound > line.first - line.range.lowerBound || text[next.first] == "]"
                || text[next.first] == "}"
            return goesOn ? nil : completing(line.range, in: text)
        }
        return text.applying(edits.filter { $0.replacement != ":" })
    }

    /// Of a line and those that it is indented under, the outermost that leaves a bracket open.
    private static func openingLine(of line: Range<Int>, in text: SourceText) -> Range<Int> {
        var (opening, current): (Range<Int>, Range<Int>) = (line, line)
        var depth: Int = text.skip(from: line.lowerBound, while: \.isBlank) - line.lowerBound
        while depth > 0, current.lowerBound > text.line(at: 0).lowerBound {
            current = text.line(at: current.lowerBound - 1)
            let first: Int = text.skip(from: current.lowerBound, while: \.isBlank)
            guard first < current.upperBound, first - current.lowerBound < depth else { continue }
            depth = first - current.lowerBound
            if completing(current, in: text) != nil { opening = current }
        }
        return opening
    }

    /// Closes the quotation and the brackets that some lines leave open, or gives a lone word its colon.
    static func completing(_ line: Range<Int>, in text: SourceText) -> Edit? {
        var closers: [Unicode.Scalar] = []
        var end: Int = line.lowerBound
        var commentEnd: Int = 0
        for offset in line where offset >= commentEnd {
            let scalar: Unicode.Scalar = text.scalars[offset]
            let startsToken: Bool = text[offset - 1]?.continuesWord != true
            if let quote = closers.last, quote.isQuote {
                if scalar == quote, quote == "'" || text[offset - 1] != "\\" { closers.removeLast() }
            } else if scalar == "#", text[offset - 1]?.isSpace != false {
                commentEnd = text.line(at: offset).upperBound
                continue
            } else if scalar == closers.last {
                closers.removeLast()
            } else if scalar == "[" || scalar == "{" || (scalar.isQuote && startsToken) {
                closers.append(scalar == "[" ? "]" : scalar == "{" ? "}" : scalar)
            }
            if !scalar.isSpace { end = offset + 1 }
        }
        if !closers.isEmpty {
            let gap: String = text[end - 1] == ":" ? " " : ""
            return text.insert(gap + String(String.UnicodeScalarView(closers.reversed())), at: end)
        }
        let content: ArraySlice<Unicode.Scalar> = text.scalars[line.lowerBound..<end].drop(while: \.isBlank)
        return !content.isEmpty && content.allSatisfy { $0.continuesWord && $0 != ":" }
            ? text.insert(":", at: end) : nil
    }
}
