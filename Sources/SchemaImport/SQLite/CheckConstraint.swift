import SchemaIR
import SchemaStore

/// A `CHECK (…)` of a table.
struct CheckConstraint {
    enum Rule {
        /// With one of `<`, `<=`, `>` and `>=`.
        case bound(String, DecimalText, isOnLength: Bool)
        case oneOf([SQLValue])
    }

    typealias Words = ArraySlice<String>

    /// On one line.
    let text: String
    /// What it says of each column, or nil if it says anything that a schema cannot.
    let rules: [(column: String, rule: Rule)]?

    /// The tokens are those in its brackets, and the brackets.
    init(_ tokens: ArraySlice<SQLToken>) {
        text = "CHECK " + tokens.enumerated().map { ($0 > 0 && $1.isSpaced ? " " : "") + $1.text }.joined()
        rules = CheckConstraint.rules(in: tokens.map(\.text)[...], depth: 0)
    }

    /// One that the source spells in another dialect. `expression` says the same in SQLite's.
    init(_ text: String, meaning expression: String) {
        self.text = text
        rules = CheckConstraint.rules(in: SQLToken.all(in: expression).map(\.text)[...], depth: 0)
    }

    private static func rules(in all: Words, depth: Int) -> [(column: String, rule: Rule)]? {
        guard depth < 16 else { return nil }
        if all.first == "(", SQLDefinition.groupLength(all) == all.count {
            return rules(in: all.dropFirst().dropLast(), depth: depth + 1)
        }
        // Nil passes every rule anyway.
        if case let parts = split(all, at: "OR"), parts.count > 1 {
            guard parts.count == 2,
                let test = parts.firstIndex(where: { $0.dropFirst().map { $0.uppercased() } == ["IS", "NULL"] }),
                let found = rules(in: parts[1 - test], depth: depth + 1),
                found.allSatisfy({ $0.column == name(parts[test]) })
            else { return nil }
            return found
        }
        if case let parts = split(all, at: "AND"), parts.count > 1 {
            let found: [[(column: String, rule: Rule)]] = parts.compactMap { rules(in: $0, depth: depth + 1) }
            return found.count == parts.count ? found.flatMap { $0 } : nil
        }
        let isOnLength: Bool =
            all.first?.uppercased() == "LENGTH" && all.dropFirst().first == "(" && all.dropFirst(3).first == ")"
        let column: String = name(all.dropFirst(isOnLength ? 2 : 0))
        let test: Words = all.dropFirst(isOnLength ? 4 : 1)
        func bound(_ comparison: String, _ words: Words) -> (String, Rule)? {
            // Django quotes a decimal, and the column's affinity makes a number of it.
            DecimalText(
                words.count == 1 && words.first?.first == "'" && !isOnLength
                    ? SQLToken.unquoted(words.joined()) : words.joined()
            ).map { (column, .bound(comparison, $0, isOnLength: isOnLength)) }
        }
        var found: [(String, Rule)?] = [nil]
        switch (test.first?.uppercased() ?? "", test.dropFirst()) {
        case (let comparison, let rest) where ["<", "<=", ">", ">="].contains(comparison):
            found = [bound(comparison, rest)]
        case ("=", let rest) where isOnLength, ("==", let rest) where isOnLength:
            found = [bound(">=", rest), bound("<=", rest)]
        case ("<>", ["''"]) where !isOnLength, ("!=", ["''"]) where !isOnLength:
            found = [DecimalText("0").map { (column, .bound(">", $0, isOnLength: true)) }]
        case ("BETWEEN", let rest):
            let ends: [Words] = rest.split { $0.uppercased() == "AND" }
            if ends.count == 2 { found = [bound(">=", ends[0]), bound("<=", ends[1])] }
        case ("IN", let rest) where !isOnLength && rest.first == "(" && SQLDefinition.groupLength(rest) == rest.count:
            let items: [Words] = split(rest.dropFirst().dropLast(), at: ",")
            // A name in double quotes may be a column's.
            let values: [SQLValue] = items.compactMap {
                $0.first?.first == "\"" ? nil : SQLDefinition($0.joined(separator: " ")).literal
            }
            if values.count == items.count { found = [(column, .oneOf(values))] }
        default: break
        }
        return found.contains { $0 == nil } ? nil : found.compactMap { $0 }
    }

    private static func name(_ words: Words) -> String { SQLToken.unquoted(words.first ?? "").sqliteKey }

    /// The parts between the separators that are outside brackets. The AND of a BETWEEN is none.
    static func split(_ words: Words, at separator: String) -> [Words] {
        var parts: [Words] = []
        var (start, offset, isInBetween): (Int, Int, Bool) = (words.startIndex, words.startIndex, false)
        while offset < words.endIndex {
            let word: String = words[offset].uppercased()
            if word == separator, word != "AND" || !isInBetween {
                parts.append(words[start..<offset])
                start = offset + 1
            }
            if word == "BETWEEN" || word == "AND" { isInBetween = word == "BETWEEN" }
            offset += word == "(" ? SQLDefinition.groupLength(words[offset...]) : 1
        }
        return parts + [words[start...]]
    }
}
