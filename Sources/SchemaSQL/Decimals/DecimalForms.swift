/// Writes phrases out, with each Decimal in the form that its place needs in order to compare and sort as a number.
struct DecimalForms {
    /// What the phrases are as a whole.
    enum Role {
        /// A value, a function's arguments, or a statement that changes rows.
        case value
        /// The query whose rows the app reads.
        case result
        /// A query whose rows other SQL reads.
        case table
        /// The same, where a join compares columns by their names alone. Those have to be as they are in the store.
        case joinedTable
        /// A list that is compared with something, as after IN.
        case comparedList
    }

    private static let collation: String = " COLLATE schemagen_decimal"
    private static let comparisons: Set<String> = ["<", "<=", ">", ">=", "=", "==", "<>", "!=", "IS"]

    private var role: Role = .value
    private var isCompound: Bool = false
    private var aliases: Set<String> = []

    /// Exact in any comparison with another Decimal in this form, and as a key to sort by.
    static func asText(_ text: String) -> String { "CAST(\(text) AS TEXT)\(collation)" }

    /// Right in a comparison with anything, as far as SQL's own numbers have digits.
    static func asNumber(_ text: String) -> String { "CAST(\(text) AS NUMERIC)" }

    /// A number if one holds all its digits, so that SQL which knows nothing of Decimals treats it rightly.
    static func asValue(_ text: String) -> String { "schemagen_decimal(\(text))" }

    static func text(of phrases: some Sequence<SQLPhrase>, as role: Role = .value) -> String {
        let phrases = Array(phrases)
        let results: [[SQLResult]] = phrases.results
        let forms = DecimalForms(
            role: role, isCompound: results.count > 1,
            aliases: Set(results.joined().filter(\.isAliased).compactMap(\.name).map(DecimalNames.name)))
        return phrases.items.map { item in
            item.indices.map { item[$0].isDecimal ? forms.form(at: $0, in: item) : item[$0].text }.joined(
                separator: " ")
        }
        .joined(separator: ", ")
    }

    private func form(at offset: Int, in item: ArraySlice<SQLPhrase>) -> String {
        let phrase: SQLPhrase = item[offset]
        let (before, after): (SQLPhrase?, SQLPhrase?) = (item[..<offset].last, item[(offset + 1)...].first)
        if before?.isOperand == true || before?.word == "AS" { return phrase.text }
        if let compared = comparedForm(at: offset, in: item) { return compared }
        switch phrase.clause {
        case "SELECT" where isCompound || (role != .value && role != .result):
            let value: String =
                role == .joinedTable ? "schemagen_decimal_text(\(phrase.text))" : DecimalForms.asValue(phrase.text)
            let hasAlias: Bool = after?.clause == "SELECT"
            return value + (hasAlias ? "" : phrase.name.map { " AS " + $0 } ?? "")
        case "SELECT":
            // An ORDER BY may name the column.
            return role == .result
                ? DecimalForms.asText(phrase.text) : phrase.text + DecimalForms.collation
        case "BY":
            if item.contains(where: { $0.name?.uppercased() == "RANGE" }) { return DecimalForms.asNumber(phrase.text) }
            // Inside a cast, a name would mean a table's column before the result's own.
            let isResult: Bool =
                Int(phrase.text) != nil
                || (phrase.name == phrase.text && (isCompound || aliases.contains(DecimalNames.name(phrase.text))))
            if isResult { return phrase.text + DecimalForms.collation }
            return isCompound ? DecimalForms.asValue(phrase.text) : DecimalForms.asText(phrase.text)
        case "" where role == .comparedList: return DecimalForms.asNumber(phrase.text)
        case "" where role == .table || role == .joinedTable: return DecimalForms.asValue(phrase.text)
        default: return phrase.text
        }
    }

    /// Nil unless the phrase is compared with something.
    private func comparedForm(at offset: Int, in item: ArraySlice<SQLPhrase>) -> String? {
        let assignment: Int? = item.firstIndex { $0.clause == "SET" && $0.word == "=" }
        func word(_ step: Int) -> String {
            item.indices.contains(offset + step) && offset + step != assignment ? item[offset + step].word : ""
        }
        let text: String = item[offset].text
        if let side = [-1, 1].first(where: { DecimalForms.comparisons.contains(word($0)) }) {
            let other: SQLPhrase? = item.indices.contains(offset + 2 * side) ? item[offset + 2 * side] : nil
            let isText: Bool = other?.isDecimal == true || other?.text.hasPrefix("'") == true
            return isText ? DecimalForms.asText(text) : DecimalForms.asNumber(text)
        }
        let isBound: Bool = word(-1) == "BETWEEN" || (word(-1) == "AND" && word(-3) == "BETWEEN")
        let isCase: Bool = word(-1) == "WHEN" || (word(1) == "WHEN" && offset == item.startIndex)
        let isTested: Bool = ["IN", "BETWEEN"].contains(word(1) == "NOT" ? word(2) : word(1)) || word(-1) == "NOT"
        return isBound || isCase || isTested ? DecimalForms.asNumber(text) : nil
    }
}
