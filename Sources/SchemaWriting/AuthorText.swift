import SchemaCompiler

/// What the author wrote in a migration file that stays word for word when the file is recorded again.
struct AuthorText {
    private let lines: [String]
    private let sections: [(key: String, position: SourcePosition)]

    init(of file: MigrationFile?) {
        lines = file?.source.lines() ?? []
        sections = file?.sections ?? []
    }

    /// The comment lines above a decision.
    func above(_ position: SourcePosition) -> [String] {
        lines.prefix(position.line - 1).map { String($0.drop(while: \.isWhitespace)) }.reversed()
            .prefix { $0.hasPrefix("#") || $0.isEmpty }.filter { !$0.isEmpty }.reversed()
    }

    func above(key: String) -> [String] { sections.first { $0.key == key }.map { above($0.position) } ?? [] }

    /// A key with its comments and its whole value, and then a blank line. Nothing if the file lacks the key.
    func section(_ key: String) -> [String] {
        guard let offset = sections.firstIndex(where: { $0.key == key }) else { return [] }
        let start: Int = sections[offset].position.line - 1
        let end: Int = sections.dropFirst(offset + 1).first.map { $0.position.line - 1 } ?? lines.count
        var body: ArraySlice<String> = lines[start..<max(start + 1, end)]
        while let last = body.last?.drop(while: \.isWhitespace), last.isEmpty || last.hasPrefix("#") {
            body.removeLast()
        }
        return above(key: key) + body + [""]
    }
}
