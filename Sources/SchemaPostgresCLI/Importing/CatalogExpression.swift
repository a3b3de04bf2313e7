import SchemaPostgres

/// A default or a check, as `pg_get_expr` prints it.
struct CatalogExpression {
    /// The words that go on a type's name, as in `timestamp with time zone`.
    private static let typeWords: Set<String> = ["varying", "precision", "with", "without", "time", "zone"]
    /// The casts that the server adds to a column by itself, and that keep every value.
    private static let widenings: Set<String> = ["text", "numeric", "double", "bigint"]
    private static let clocks: Set<String> = [
        "now()", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "transaction_timestamp()", "statement_timestamp()",
        "clock_timestamp()", "timezone('utc',now())", "timezone('UTC',now())", "(now()ATTIMEZONE'utc')",
        "(now()ATTIMEZONE'UTC')",
    ]

    /// Without the casts that change no meaning.
    private var words: [String] = []

    init(_ text: String) {
        var rest: ArraySlice<String> = text.matches(
            of: /'(?:[^']|'')*'|"(?:[^"]|"")*"|::|[\w.$]+|[<>=!~]+|\S/.matchingSemantics(.unicodeScalar)
        )
        .map { String($0.output) }[...]
        while let word = rest.popFirst() {
            let isAfterConstant: Bool = words.last.map { CatalogExpression.isLiteral($0) || $0 == "]" } ?? false
            guard word == "::", let type = rest.first, isAfterConstant || CatalogExpression.widenings.contains(type)
            else {
                words.append(word)
                continue
            }
            rest = rest.dropFirst().drop(while: CatalogExpression.typeWords.contains)
            if rest.starts(with: ["[", "]"]) { rest = rest.dropFirst(2) }
        }
    }

    private static func isLiteral(_ word: String) -> Bool {
        word.unicodeScalars.first == "'" || DecimalText(word) != nil || ["true", "false", "NULL"].contains(word)
    }

    /// Whether it calls no function, and so gives one value and has no effect.
    var isConstant: Bool {
        words.allSatisfy { CatalogExpression.isLiteral($0) || ["ARRAY", "[", "]", ",", "(", ")", "-"].contains($0) }
    }

    /// The default that it stands for, if it gives each row a value of its own.
    func generatedDefault(for type: ScalarType?) -> DefaultValue? {
        let compact: String = words.joined()
        if type == .date, CatalogExpression.clocks.contains(compact) { return .now }
        return type == .uuid && ["gen_random_uuid()", "uuid_generate_v4()"].contains(compact) ? .random : nil
    }

    /// A check in SQLite's dialect, as far as the importer reads that. `columns` gives each staged name for the source's.
    func inSQLite(columns: [String: String]) -> String {
        var (rest, result): (ArraySlice<String>, [String]) = (words[...], [])
        while let word = rest.popFirst() {
            if word == "=", rest.starts(with: ["ANY", "(", "ARRAY", "["]) {
                rest = rest.dropFirst(4)
                result += ["IN", "("]
            } else if word == "[" {
                result.append("(")
            } else if rest.first == "(" {
                result.append(["char_length", "character_length"].contains(word) ? "length" : word)
            } else if word != "]" {
                let name: String? = CatalogExpression.isLiteral(word) ? nil : columns[SQLToken.unquoted(word)]
                result.append(name.map { SQL.name($0).text } ?? word)
            }
        }
        return result.joined(separator: " ")
    }
}
