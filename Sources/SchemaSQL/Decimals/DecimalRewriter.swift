import SchemaIR

/// Makes the Decimals in an author's SQL behave as numbers.
///
/// A Decimal is stored as text. SQLite would compare that by its bytes, so that 9 is above 10, and would compute with
/// it in floating point, so that 100.1 - 100 is 0.0999999999999943. So before it runs, SQL such as
///
/// ```sql
/// SELECT sum(price * quantity) FROM Line WHERE price > 10
/// ```
///
/// becomes, in short,
///
/// ```sql
/// SELECT schemagen_decimal_sum(schemagen_decimal_mul(price, quantity)) FROM Line WHERE CAST(price AS NUMERIC) > 10
/// ```
///
/// That needs only SQL's operands and operators to be understood, and all other words pass through. Names cannot always
/// be followed, so neither kind of mistake may do harm. The exact functions give numbers, as SQL's operators do, and
/// treat integers as those do. A Decimal that is missed is then no worse off, and neither is an Int that is taken for one.
package struct DecimalRewriter {
    /// The keywords that begin a clause, and the others that can stand beside an operand.
    private static let clauses: Set<String> = DecimalNames.compoundOperators.union([
        "SELECT", "FROM", "JOIN", "ON", "WHERE", "BY", "HAVING", "LIMIT", "SET", "VALUES", "RETURNING",
    ])
    private static let keywords: Set<String> = clauses.union([
        "ALL", "AND", "AS", "BETWEEN", "DISTINCT", "ELSE", "ESCAPE", "IN", "INTO", "IS", "NOT", "OR", "THEN", "USING",
        "WHEN",
    ])
    /// These can be a column's name too, and are keywords only after an operand.
    private static let softKeywords: Set<String> = ["BY", "GLOB", "LIKE", "MATCH", "OFFSET", "REGEXP"]
    /// More brackets inside one another than SQLite before 3.46 can parse. Such SQL is left as it is.
    private static let depthLimit: Int = 100

    private var rest: ArraySlice<String>
    private var names: DecimalNames
    private var fractionsAreDecimal: Bool = false
    private var hasDecimals: Bool = false
    /// It is settled by the first pass.
    private var tableRole: DecimalForms.Role = .table
    private var depth: Int = 0
    private var isTooDeep: Bool = false

    private init(_ sql: String, in layout: StoreLayout, over table: String? = nil) {
        rest = SQLToken.all(in: sql).map(\.text)[...]
        names = DecimalNames(Array(rest), of: layout, over: table)
    }

    /// A query, given the names of its result's columns.
    package static func query(_ sql: String, giving columns: [String], in layout: StoreLayout) -> String {
        var rewriter = DecimalRewriter(sql, in: layout)
        guard var phrases = rewriter.read() else { return sql }
        // After `SELECT *`, only the name of a column tells what `ORDER BY 2` sorts.
        let hasStar: Bool = phrases.contains { $0.clause == "SELECT" && $0.text.hasSuffix("*") }
        for offset in phrases.indices where hasStar && phrases[offset].clause == "BY" {
            guard let place = Int(phrases[offset].text), columns.indices.contains(place - 1),
                rewriter.names.isDecimal(columns[place - 1].uppercased(), of: nil)
            else { continue }
            (phrases[offset].kind, rewriter.hasDecimals) = (.column, true)
        }
        return rewriter.hasDecimals ? DecimalForms.text(of: phrases, as: .result) : sql
    }

    /// A migration's expression for a row of a table.
    package static func expression(_ sql: String, over table: String, givesDecimal: Bool, in layout: StoreLayout)
        -> String
    {
        var rewriter = DecimalRewriter(sql, in: layout, over: table)
        rewriter.fractionsAreDecimal = givesDecimal
        guard let phrases = rewriter.read(), rewriter.hasDecimals else { return sql }
        return DecimalForms.text(of: phrases)
    }

    /// A migration's statement. The definition of an index, a view or a trigger is kept, and must not name our functions.
    package static func repair(_ sql: String, in layout: StoreLayout) -> String {
        var rewriter = DecimalRewriter(sql, in: layout)
        let words: [String] = rewriter.rest.map { $0.uppercased() }
        let selectsIntoTable: Bool = words.prefix(3).contains("TABLE") && words.contains("SELECT")
        guard words.first != "CREATE" || selectsIntoTable, let phrases = rewriter.read(), rewriter.hasDecimals else {
            return sql
        }
        return DecimalForms.text(of: phrases)
    }

    /// Reads the whole statement, and stays in its scope. It is nil for one that is too deep.
    private mutating func read() -> [SQLPhrase]? {
        let tokens: ArraySlice<String> = rest
        // A subquery's column can be used before the subquery is reached, so each pass may learn of more.
        while true {
            let known: [String: Bool] = names.results
            (rest, hasDecimals) = (tokens, false)
            names.enter(rest)
            let phrases: [SQLPhrase] = self.phrases(until: "")
            if isTooDeep { return nil }
            if names.results == known { return phrases }
            names.leave()
        }
    }

    /// Reads up to a closing bracket or an END, and past it.
    private mutating func phrases(until end: String) -> [SQLPhrase] {
        var phrases: [SQLPhrase] = []
        var clause: String = ""
        depth += 1
        defer { depth -= 1 }
        if depth > DecimalRewriter.depthLimit { isTooDeep = true }
        while !isTooDeep, let token = rest.popFirst() {
            let (word, last): (String, SQLPhrase?) = (token.uppercased(), phrases.last)
            let followsOperand: Bool = last?.isOperand == true
            if word == end, end != "END" || followsOperand { break }
            if followsOperand, attach(word, to: &phrases[phrases.count - 1]) { continue }
            let isKeyword: Bool =
                DecimalRewriter.softKeywords.contains(word) ? followsOperand : DecimalRewriter.keywords.contains(word)
            if isKeyword, DecimalRewriter.clauses.contains(word), word != "FROM" || last?.word != "DISTINCT" {
                clause = word
            } else if word == ",", clause == "ON" {
                clause = "FROM"
            }
            if word == "NATURAL" { tableRole = .joinedTable }
            if DecimalNames.compoundOperators.contains(word) {
                names.leave()
                names.enter(rest)
            }
            let phrase: SQLPhrase =
                isKeyword ? SQLPhrase(token, .word, in: clause) : operand(token, after: last?.word ?? "", in: clause)
            hasDecimals = hasDecimals || phrase.kind >= .number || phrase.isDecimalPath
            phrases.append(phrase)
        }
        phrases = phrases.withOperatorsApplied()
        addResults(of: phrases, named: phrases.results.first?.map(\.name) ?? [])
        return phrases
    }

    /// A column of a compound query is a Decimal if it is one in any of the SELECTs.
    private mutating func addResults(of query: [SQLPhrase], named columns: [String?]) {
        for select in query.results {
            for case (let name?, let result) in zip(columns, select) {
                names.addResult(DecimalNames.name(name), isDecimal: result.isDecimal)
            }
        }
    }

    /// Reads what belongs to the operand before it: a collation, or an aggregate's filter or window.
    private mutating func attach(_ word: String, to operand: inout SQLPhrase) -> Bool {
        guard word == "COLLATE" || (["FILTER", "OVER"].contains(word) && operand.text.hasSuffix(")")),
            let next = rest.first, next == "(" || !next.isSymbol
        else { return false }
        rest.removeFirst()
        operand.text += " \(word) " + (next == "(" ? "(\(DecimalForms.text(of: bracketed())))" : next)
        guard word == "COLLATE" else { return true }
        let isDecimal: Bool = DecimalNames.name(next) == "SCHEMAGEN_DECIMAL"
        operand.kind = isDecimal ? max(operand.kind, .computed) : .other
        hasDecimals = hasDecimals || isDecimal
        return true
    }

    private mutating func operand(_ token: String, after word: String, in clause: String) -> SQLPhrase {
        if token == "(" { return group(after: word, in: clause) }
        if token.uppercased() == "CASE" {
            let inner: [SQLPhrase] = phrases(until: "END")
            let branches = zip(inner, inner.dropFirst()).filter { ["THEN", "ELSE"].contains($0.0.word) }
            return SQLPhrase(
                "CASE \(DecimalForms.text(of: inner)) END", .either(of: branches.map(\.1.kind)), in: clause)
        }
        if token.isSymbol { return SQLPhrase(token, .word, in: clause) }
        var phrase = SQLPhrase(token, .other, in: clause)
        if token.hasPrefix("'") || DecimalText(token) != nil {
            phrase.isDecimalPath = token.hasPrefix("'") && names.isDecimalField(at: SQLToken.unquoted(token))
            if fractionsAreDecimal, !token.hasPrefix("'"), token.contains(".") { phrase.kind = .number }
            return phrase
        }
        var path: [String] = [token]
        while rest.first == ".", let next = rest.dropFirst().first {
            path.append(next)
            rest.removeFirst(2)
        }
        (phrase.text, phrase.name) = (path.joined(separator: "."), token.hasPrefix("?") ? nil : path.last)
        if rest.first == "(", word != "INTO" { return call(phrase.text, in: clause) }
        let parts: [String] = path.map(DecimalNames.name)
        if clause != "FROM", clause != "JOIN", names.isDecimal(parts[parts.count - 1], of: parts.dropLast().last) {
            phrase.kind = .column
        }
        return phrase
    }

    /// Reads a value in brackets, a subquery, a row of values or a list of columns.
    private mutating func group(after word: String, in clause: String) -> SQLPhrase {
        let inner: [SQLPhrase] = bracketed()
        let results: [[SQLResult]] = inner.results
        var (role, kind): (DecimalForms.Role, SQLPhrase.Kind) = (.value, .other)
        if word == "IN" {
            role = .comparedList
        } else if word == "AS" || ["FROM", "JOIN", "VALUES"].contains(clause) {
            role = word == "USING" ? .value : tableRole
            if word == "USING", inner.contains(where: \.isDecimal) { tableRole = .joinedTable }
        } else if results.contains(where: { $0.map(\.isDecimal) == [true] }) {
            kind = .computed
        } else if inner.count == 1, inner[0].isOperand {
            kind = inner[0].kind
        } else if inner.items.count > 1, clause != "SET", word != "USING", !inner.contains(where: { $0.word == "BY" }) {
            // Before any clause, it is a row only if it is compared. Otherwise it lists the columns of an INSERT.
            if !clause.isEmpty || !word.isEmpty || rest.first?.isSymbol == true { role = .comparedList }
        }
        return SQLPhrase("(\(DecimalForms.text(of: inner, as: role)))", kind, in: clause)
    }

    /// Reads a function's arguments, or the columns of a WITH clause's table, which look the same.
    private mutating func call(_ name: String, in clause: String) -> SQLPhrase {
        if name.uppercased() == "MATERIALIZED" {
            rest.removeFirst()
            return SQLPhrase("\(name) \(group(after: "AS", in: clause).text)", .other, in: clause)
        }
        rest.removeFirst()
        let arguments: [SQLPhrase] = bracketed()
        let body: ArraySlice<String> = rest.drop { ["AS", "NOT", "MATERIALIZED"].contains($0.uppercased()) }
        guard clause.isEmpty, rest.first?.uppercased() == "AS", body.first == "(" else {
            return SQLPhrase(calling: name, with: arguments, in: clause)
        }
        let words: String = rest[..<body.startIndex].joined(separator: " ")
        rest = body.dropFirst()
        let query: [SQLPhrase] = bracketed()
        addResults(of: query, named: arguments.filter(\.isOperand).map(\.name))
        let (columns, definition): (String, String) = (
            DecimalForms.text(of: arguments), DecimalForms.text(of: query, as: tableRole)
        )
        return SQLPhrase("\(name)(\(columns)) \(words) (\(definition))", .other, in: clause)
    }

    private mutating func bracketed() -> [SQLPhrase] {
        names.enter(rest)
        defer { names.leave() }
        return phrases(until: ")")
    }
}

extension String {
    /// Whether a token is an operator or punctuation.
    fileprivate var isSymbol: Bool { utf8.allSatisfy("+-*/%<>=!|&~,;.()".utf8.contains) }
}
