import SchemagenCYaml

extension YAMLNode {
    /// Reads a file's one document, or reports why it cannot and returns nil. An empty file gives an empty scalar.
    package static func parse(_ file: SourceFile, log: DiagnosticLog) -> YAMLNode? {
        guard file.bytes.count <= Limits.fileSize else {
            log.report(
                .limitExceeded, "the file is larger than \(Limits.fileSize >> 20) MB", at: file.start,
                fix: "split the schema over several files")
            return nil
        }
        let builder: YAMLTreeBuilder = YAMLTreeBuilder(log: log)
        // libyaml asserts that its input has an address, which an empty array lacks.
        let isRead: Bool = (file.bytes.isEmpty ? [0x0A] : file.bytes).withUnsafeBufferPointer { input in
            let parser: UnsafeMutablePointer<yaml_parser_t> = .allocate(capacity: 1)
            yaml_parser_initialize(parser)
            defer {
                yaml_parser_delete(parser)
                parser.deallocate()
            }
            yaml_parser_set_input_string(parser, input.baseAddress, input.count)
            return YAMLParser(parser: parser, file: file, builder: builder, log: log).run()
        }
        return isRead ? builder.root ?? YAMLNode(.scalar, at: file.start, isPlain: true) : nil
    }
}

/// Hands libyaml's events to the tree builder.
private struct YAMLParser {
    private static let quoteAdvice: String = "YAML cannot read this '?' in a type: quote it, as in \"[String]?\""

    let parser: UnsafeMutablePointer<yaml_parser_t>
    let file: SourceFile
    let builder: YAMLTreeBuilder
    let log: DiagnosticLog

    func run() -> Bool {
        var event: yaml_event_t = yaml_event_t()
        while !builder.hasFailed {
            guard yaml_parser_parse(parser, &event) == 1 else {
                reportSyntaxError()
                return false
            }
            defer { yaml_event_delete(&event) }
            let type: UInt32 = event.type.rawValue
            let start: SourcePosition = position(event.start_mark)
            if type == YAML_SCALAR_EVENT.rawValue {
                let bytes: UnsafeBufferPointer<UInt8> = UnsafeBufferPointer(
                    start: event.data.scalar.value, count: event.data.scalar.length)
                builder.addScalar(
                    String(decoding: bytes, as: UTF8.self),
                    isPlain: event.data.scalar.style.rawValue == YAML_PLAIN_SCALAR_STYLE.rawValue, at: start,
                    end: position(event.end_mark),
                    anchor: text(event.data.scalar.anchor), tag: text(event.data.scalar.tag))
            } else if type == YAML_MAPPING_START_EVENT.rawValue {
                builder.open(
                    .mapping, at: start, anchor: text(event.data.mapping_start.anchor),
                    tag: text(event.data.mapping_start.tag))
            } else if type == YAML_SEQUENCE_START_EVENT.rawValue {
                builder.open(
                    .list, at: start, anchor: text(event.data.sequence_start.anchor),
                    tag: text(event.data.sequence_start.tag))
            } else if type == YAML_MAPPING_END_EVENT.rawValue || type == YAML_SEQUENCE_END_EVENT.rawValue {
                builder.close(at: position(event.end_mark))
            } else if type == YAML_ALIAS_EVENT.rawValue {
                builder.addAlias(text(event.data.alias.anchor) ?? "", at: start)
            } else if type == YAML_STREAM_END_EVENT.rawValue {
                return true
            }
        }
        return false
    }

    private func text(_ pointer: UnsafeMutablePointer<UInt8>?) -> String? {
        guard let pointer else { return nil }
        return String(cString: pointer)
    }

    private func position(_ mark: yaml_mark_t) -> SourcePosition {
        SourcePosition(file: file, line: mark.line + 1, column: mark.column + 1)
    }

    private func reportSyntaxError() {
        let problem: String = parser.pointee.problem.map { String(cString: $0) } ?? "out of memory"
        guard parser.pointee.error != YAML_READER_ERROR else {
            log.report(
                .yamlSyntax, "the file is not plain UTF-8 text: \(problem)",
                at: file.position(atByte: parser.pointee.problem_offset),
                fix: "save the file as UTF-8, with no control characters")
            return
        }
        var place: SourcePosition = position(parser.pointee.problem_mark)
        let context: SourcePosition = position(parser.pointee.context_mark)
        // libyaml misses a colon only at the next token, and a closing mark only at the end of the file.
        let isAtEnd: Bool = file.lines().dropFirst(place.line - 1).allSatisfy(\.isEmpty)
        if parser.pointee.context != nil, isAtEnd || problem.hasPrefix("could not find expected ':'") {
            place = context
        }
        var notes: [Diagnostic.Note] = []
        if let activity = parser.pointee.context, context.line != place.line {
            notes.append(Diagnostic.Note("\(String(cString: activity)) that starts here", at: context))
        }
        let fix: String = advice(problem, at: place)
        log.report(
            .yamlSyntax, "invalid YAML: \(problem)", at: place, fix: fix, notes: notes,
            remedies: fix == YAMLParser.quoteAdvice ? [.quoteType] : [])
    }

    private func advice(_ problem: String, at place: SourcePosition) -> String {
        let lines: [String] = file.lines()
        let line: [Unicode.Scalar] = Array((lines.dropFirst(place.line - 1).first ?? "").unicodeScalars)
        let culprit: Unicode.Scalar? = line.dropFirst(place.column - 1).first
        if culprit == "?" { return YAMLParser.quoteAdvice }
        if culprit == "\t" { return "indent with spaces, not tabs" }
        if culprit == "`" { return "remove the Markdown fence, or quote text that starts with '`'" }
        // A key that such a space follows reads as text, which goes wrong only on the next line that holds anything.
        let filled: [Int] = lines.indices.prefix(place.line).filter { lines[$0].contains { $0 != " " } }
        if let offset = filled.suffix(2).first(where: { lines[$0].contains("\u{A0}") }) {
            return "replace the non-breaking spaces on line \(offset + 1) with ordinary ones"
        }
        if line.starts(with: "<<<<<<<".unicodeScalars) || line.starts(with: "=======".unicodeScalars) {
            return "resolve the merge conflict"
        }
        if problem.hasPrefix("mapping values") {
            return "check the indentation of this line and the one above, and that a space follows each key's colon; "
                + "quote text that holds ': '"
        }
        if problem.hasPrefix("could not find expected ':'") {
            return "write 'key: value', with a space after the colon"
        }
        if problem.hasPrefix("did not find expected ','") {
            return "close the bracket or add the comma; quote text that holds any of , [ ] { } # :"
        }
        if problem.hasPrefix("found unknown escape") { return "double the backslash, or use single quotes" }
        if problem.hasPrefix("found unexpected") { return "close the quotation" }
        return "line this up with the keys beside it, and quote text that starts with punctuation"
    }
}
