extension ServerLayout {
    /// PostgreSQL reads these as functions wherever they stand, and SQLite as names.
    private static let functionWords: Set<String> = [
        "user", "current_user", "session_user", "system_user", "current_role", "current_catalog", "current_schema",
        "localtime", "localtimestamp",
    ]

    /// Why someone's own SQL would not mean the table or the column that it names. `FROM User` gives one row, with the role's name.
    package func ambiguity(in sql: String) -> String? {
        let tokens: [String] = SQLToken.all(in: sql).map { $0.text.lowercased() }
        for (offset, word) in tokens.enumerated() where ServerLayout.functionWords.contains(word) {
            if offset > 0, [".", "as"].contains(tokens[offset - 1]) { continue }
            let isName: Bool = tables.contains { table in
                serverName(table.source.name) == word || table.columns.contains { $0.names[0] == word }
            }
            if isName {
                return
                    "PostgreSQL takes the word \(word) for a function. For the table or the column, write \"\(word)\""
            }
        }
        return nil
    }
}
