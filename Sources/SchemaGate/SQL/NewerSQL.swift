import SchemaIR
import SchemaSQL

/// Something in a piece of SQL that the oldest supported SQLite lacks. The developer's own SQLite may well have it, so
/// this goes by the words alone.
package struct NewerSQL: Equatable {
    package static let oldestRelease: String = "3.37"

    /// Such as `concat()`.
    package let feature: String
    /// The x of the release 3.x that brought it. Nil if only some builds have it.
    package let release: Int?
    /// What to write instead.
    package let substitute: String?

    private static let functions: [String: (release: Int?, substitute: String?)] = [
        "format": (38, "printf()"), "unixepoch": (38, "CAST(strftime('%s', …) AS INTEGER)"), "subtype": (38, nil),
        "unhex": (41, nil), "json_error_position": (42, "json_valid()"),
        "octet_length": (43, "length(CAST(… AS BLOB))"),
        "timediff": (43, "julianday()"), "concat": (44, "|| and coalesce()"), "concat_ws": (44, "|| and coalesce()"),
        "string_agg": (44, "group_concat()"), "json_pretty": (46, "json()"), "if": (48, "CASE"),
        "unistr": (50, "char()"),
        "unistr_quote": (50, "quote()"), "jsonb_each": (51, "json_each()"), "jsonb_tree": (51, "json_tree()"),
        "json_array_insert": (53, nil), "jsonb_array_insert": (53, nil), "soundex": (nil, nil), "median": (nil, nil),
        "percentile": (nil, nil), "percentile_cont": (nil, nil), "percentile_disc": (nil, nil), "regexp": (nil, "GLOB"),
        "icu_load_collation": (nil, nil), "fts5_locale": (47, nil), "fts5_get_locale": (47, nil),
        "fts5_insttoken": (48, nil),
    ]
    private static let dateFunctions: Set<String> = ["date", "time", "datetime", "julianday", "strftime", "unixepoch"]
    private static let dateModifiers: [String: Int] = [
        "auto": 38, "julianday": 38, "subsec": 42, "subsecond": 42, "ceiling": 46, "floor": 46,
    ]
    private static let dateLetters: [(letters: String, release: Int)] = [("eFIklpPRTu", 44), ("GgUV", 46)]
    /// FTS5 options, which stand as `name = 1`.
    private static let options: [String: Int] = [
        "contentless_delete": 43, "tokendata": 45, "contentless_unindexed": 47,
    ]

    private init(_ feature: String, _ release: Int?, _ substitute: String? = nil) {
        (self.feature, self.release, self.substitute) = (feature, release, substitute)
    }

    /// In the order of their first use.
    package static func all(in sql: String) -> [NewerSQL] {
        let tokens: [String] = SQLToken.all(in: sql).map(\.text)
        let words: [String] = tokens.map { $0.lowercased() }
        var found: [NewerSQL?] = []
        // The brackets that are open, and beneath them the statement itself.
        var levels: [Level] = [Level()]
        for (offset, word) in words.enumerated() {
            if word == "(" {
                let isDefinition: Bool =
                    offset > 1 && ["into", "table", "view", "exists"].contains(words[offset - 2])
                    || offset == 0
                levels.append(Level(name: isDefinition ? "" : SQLToken.unquoted(words[offset - 1])))
            } else if word == ")", levels.count > 1 {
                let (level, next): (Level, [String]) = (levels.removeLast(), Array(words[offset...].prefix(3)))
                // In `WITH name(columns) AS (…)` it is no call.
                let isNamed: Bool = ["(", "not", "materialized"].contains { next == [")", "as", $0] }
                if !isNamed { found.append(call(level)) }
            } else {
                found.append(syntax(words[offset...], in: levels[levels.count - 1]))
                if word.hasPrefix("'") { found.append(dateText(tokens[offset], in: levels[levels.count - 1])) }
                levels[levels.count - 1].note(word)
            }
        }
        return found.reduce(into: []) { all, item in if let item, !all.contains(item) { all.append(item) } }
    }

    /// What has been seen between one pair of brackets.
    private struct Level {
        /// The word before the bracket.
        var name: String = ""
        var arguments: Int = 1
        var words: Set<String> = []

        mutating func note(_ word: String) {
            if word == "," { arguments += 1 }
            if word == "select" { words.remove("group") }
            words.insert(word)
        }
    }

    private static func call(_ level: Level) -> NewerSQL? {
        if let (release, substitute) = functions[level.name] { return NewerSQL("\(level.name)()", release, substitute) }
        if level.name == "jsonb" || level.name.hasPrefix("jsonb_") {
            return NewerSQL("\(level.name)()", 45, "json\(level.name.dropFirst(5))()")
        }
        if level.words.contains("select") { return nil }
        if level.name == "iif", level.arguments != 3 {
            return NewerSQL("iif() with \(level.arguments) arguments", level.arguments == 2 ? 48 : 49, "CASE")
        }
        if level.name == "json_valid", level.arguments > 1 { return NewerSQL("json_valid() with flags", 45) }
        let isWindow: Bool = ["over", "as", ""].contains(level.name)
        return level.words.contains("order") && !isWindow
            ? NewerSQL("ORDER BY inside \(level.name)()", 44, "a sorted subquery") : nil
    }

    private static func syntax(_ rest: ArraySlice<String>, in level: Level) -> NewerSQL? {
        let word: String = rest.first ?? ""
        let next: ArraySlice<String> = rest.dropFirst()
        switch word {
        case "->", "->>": return NewerSQL(word, 38, "json_extract()")
        case "right", "full":
            guard next.first == "join" || next.starts(with: ["outer", "join"]) else { return nil }
            return NewerSQL("\(word.uppercased()) JOIN", 39, "LEFT JOIN")
        case "distinct" where next.first == "from": return NewerSQL("IS DISTINCT FROM", 39, "IS NOT")
        case "having" where !level.words.contains("group"): return NewerSQL("HAVING without GROUP BY", 39, "a subquery")
        case "regexp": return NewerSQL("REGEXP", nil, "GLOB")
        case "limit" where !level.words.isDisjoint(with: ["update", "delete"]) && !level.words.contains("select"):
            return NewerSQL("LIMIT on UPDATE or DELETE", nil, "WHERE _id IN (SELECT _id … LIMIT …)")
        case _ where word.first?.isNumber == true && word.contains("_"): return NewerSQL("_ in a number", 46)
        default: return next.first == "=" && level.name == "fts5" ? options[word].map { NewerSQL(word, $0) } : nil
        }
    }

    /// An old SQLite does not reject these. It gives NULL.
    private static func dateText(_ literal: String, in level: Level) -> NewerSQL? {
        guard dateFunctions.contains(level.name) else { return nil }
        let text: String = SQLToken.unquoted(literal)
        guard level.name == "strftime", level.arguments == 1 else {
            if text.wholeMatch(of: /[+-]\d{4}-\d\d-\d\d.*/) != nil, level.arguments > 1 {
                return NewerSQL("a date modifier such as '+0001-02-03'", 43, "'+1 years', '+2 months'")
            }
            return dateModifiers[text.lowercased()].map { NewerSQL("the date modifier \(literal)", $0) }
        }
        return text.matches(of: /%(.)/).lazy.compactMap { match in
            dateLetters.first { $0.letters.contains(match.1) }.map { NewerSQL("%\(match.1) in strftime()", $0.release) }
        }.first
    }
}
