import SchemaIR

/// Names and values that generators tend to get wrong.
package enum Awkward {
    /// Some of these are refused. `RandomSchema` asks the checker's own rules which.
    package static let names: [String] = """
        Task Data Date Error Order Model Row String Int Bool Double Float Optional Array Dictionary Set Result URL UUID \
        Decimal TimeInterval Codable Hashable Sendable Identifiable Observable Hasher Decoder Encoder CodingKey CodingKeys \
        Void Never AnyObject Any Self Type Protocol Swift Foundation Observation RuntimeSupport Snapshot Fields Query ID \
        RawValue AllCases Element ModelContext ModelContainer ToMany PersistentObject MainActor Schema Table Index Group \
        FoundationEssentials SchemaIR SchemaStore Glibc Dispatch Synchronization M T \
        default in order type hashValue id isDeleted description self init deinit class struct enum func var let inout \
        case switch if else for while repeat do try catch throw throws rethrows return break continue where is as nil \
        true false super import operator static subscript extension protocol typealias associatedtype internal private \
        public package fileprivate open guard defer fallthrough precedencegroup async await some any each get set \
        willSet didSet lazy weak final override required optional mutating nonisolated isolated actor macro borrowing \
        consuming sending consume copy discard unsafe yield then of newValue oldValue value rawValue allCases hash \
        encode decode decoder encoder container stringValue intValue debugDescription snapshot persistentID modelContext \
        context row rowid oid key keys index table group select from limit all count min max none null yes no on \
        name title first isEmpty object other values entity schema print zip \
        café naïve 名前 Größe Ünïcode π x X a1 snake_case UPPER
        """
        .split(separator: " ").map(String.init)

    /// Legal only beside a `swiftName`.
    package static let storedNames: [String] = [
        "unit price", "it's", "a-b", "1st", "100%", "a\\b", "\\(x)", "*/", "a,b", "{x}", "#tag", "`tick`", "$0", "<b>&",
        "😀", "a;--", "(x)", "a|b", "~", "*star", "!bang", "<<", "a/b", "@at", "a: b", "x?", "[y]",
    ]

    package static let texts: [String] = [
        "", " ", "plain", "NO", "null", "nil", "~", "now", "010", "1.10", "12:30", "#ff0000", "!x y", "a: b", "- x",
        "[1]",
        "\"quoted\"", "it's", "\\(name)", "\\", "\\#(x)", "\"\"\"#", "*/ /*", "<#placeholder#>", "two\nlines",
        "cr\rlf\r\nend",
        "tab\t.", "nul\0.", "\u{7F}\u{85}\u{2028}\u{FEFF}.", "\u{202E}x", "e\u{301}", "\u{301}", "👩‍👩‍👧",
        "'; DROP TABLE x; --", "%s ?1",
    ]

    /// Values of a scalar type, in the form that the IR has them.
    package static func values(of type: ScalarType) -> [JSON] {
        if let range = type.integerRange { return [range.lowerBound, 0, 7, range.upperBound].map(JSON.integer) }
        switch type {
        case .string: return texts.map(JSON.string)
        case .bool: return [.bool(true), .bool(false)]
        case .float:
            return [0, -1.5, 0.1, 16_777_216, .greatestFiniteMagnitude, .leastNonzeroMagnitude].map {
                .number(String($0 as Float))
            }
        case .decimal: return ["0", "-0.1", "19.99", "12345678901234567890123456789012345678"].map(JSON.number)
        case .date:
            return [0, -978_307_200, 728_386_200.000_123, -0.25, -63_114_076_800].map { .number(String($0 as Double)) }
        case .uuid: return [.string("123E4567-E89B-12D3-A456-426614174000")]
        case .url:
            return ["https://example.com/a%20b?q=1#top", "relative/path", "mailto:a@example.com"].map(JSON.string)
        case .data: return ["", "AA==", "/+8A"].map(JSON.string)
        default:
            return [0, -1.5, 0.1, 1e21, 1e-7, .greatestFiniteMagnitude, .leastNonzeroMagnitude].map {
                .number(String($0 as Double))
            }
        }
    }
}
