import SchemaIR
import SchemagenCSQLite

extension TextFolding {
    /// SQL that gives the key of some text.
    package func key(of text: SQL) -> SQL {
        var sql: SQL = "schemagen_fold(\(text)"
        for word in words { sql += ", '\(raw: word)'" }
        return "\(sql))"
    }
}

extension Connection {
    /// Defines `schemagen_fold(text, word…)`, which gives `folded(_:)` for the folding of those words, and leaves any other
    /// value as it is. It runs for each row of a search or a group, so plain ASCII is passed on without a copy.
    package func addTextFunction() throws {
        if functions.hasText { return }
        functions.hasText = true
        try check(
            sqlite3_create_function_v2(
                handle, "schemagen_fold", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, nil,
                { context, count, values in
                    guard count > 0, let values, let folding = TextFolding(words: values + 1, count: Int(count) - 1)
                    else {
                        return sqlite3_result_error(
                            context, "schemagen_fold takes a text, and then 'case', 'accents' or 'numbers'", -1)
                    }
                    guard sqlite3_value_type(values[0]) == SQLITE_TEXT else {
                        return sqlite3_result_value(context, values[0])
                    }
                    let bytes: UnsafeBufferPointer<UInt8> = SQLValue.textBytes(of: values[0])
                    var allBits: UInt8 = 0
                    for byte in bytes { allBits |= byte }
                    if allBits < 0x80, !folding.ignoresCase, !folding.readsNumbers {
                        return sqlite3_result_value(context, values[0])
                    }
                    SQLValue.text(String(decoding: bytes, as: UTF8.self).folded(folding)).give(to: context)
                }, nil, nil, nil))
    }
}

extension TextFolding {
    /// Nil if one is not a word of a folding.
    fileprivate init?(words: UnsafeMutablePointer<OpaquePointer?>, count: Int) {
        self.init()
        for offset in 0..<count {
            switch SQLValue(words[offset]).text {
            case "case": ignoresCase = true
            case "accents": ignoresAccents = true
            case "numbers": readsNumbers = true
            default: return nil
            }
        }
    }
}
