// A migration's plain SQL is SQLite's. It never runs on PostgreSQL, where text such as `substr(x, -2)` or `LIKE` is valid too,
// and silently means something else.
extension Migration {
    /// The author's text for PostgreSQL, or nil if none was given.
    package func postgresSQL(for statement: Statement) -> String? {
        switch statement {
        case .repair(let sql): postgres.repairs[sql]
        case .set(let key): postgres.values[key]
        }
    }

    /// Whether PostgreSQL cannot take the statement without a text of its own, whether or not it has one. Only a `set` to
    /// one literal can do without.
    package func needsPostgresSQL(for statement: Statement) -> Bool {
        guard case .set(let key) = statement, let sql = values[key] else { return true }
        let words: [String] = SQLToken.all(in: sql).map { $0.text.uppercased() }
        guard let last = words.last else { return true }
        // `Double` also reads names, such as `nan` and `infinity`.
        let isNumber: Bool = last.utf8.first.map(".0123456789".utf8.contains) == true && Double(last) != nil
        if words.count == 2 { return !(isNumber && ["+", "-"].contains(words[0])) }
        // Bytes, since an accent after a quote would join it into one character.
        let isQuoted: Bool =
            (last.utf8.starts(with: "'".utf8) || last.utf8.starts(with: "X'".utf8))
            && last.utf8.count { $0 == UInt8(ascii: "'") }.isMultiple(of: 2)
        return words.count > 1 || !(isNumber || isQuoted || ["NULL", "TRUE", "FALSE"].contains(last))
    }
}
