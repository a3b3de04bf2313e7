import SchemaIR

/// A keyword, an operator or a whole operand of an author's SQL, with its arithmetic on Decimals made exact.
struct SQLPhrase {
    enum Kind: Comparable {
        /// A keyword, an operator or a comma.
        case word
        /// An operand that is no Decimal, or a name that is no operand at all, such as a table's.
        case other
        /// A Decimal that SQL has as a number: a struct's field, or a literal such as 0.5 where the result is to be a
        /// Decimal. It compares well as it is.
        case number
        /// An expression that gives a Decimal, as text or as a number.
        case computed
        /// The name of a Decimal. It may also stand where no expression can, as before the `=` of an UPDATE.
        case column
    }

    var text: String
    var kind: Kind
    /// The keyword that began the clause in which it stands, such as SELECT. It is empty in a function's arguments.
    let clause: String
    /// The last part of a name such as `Line.price`, as it is written.
    var name: String?
    /// Whether it is a JSON path to a struct's Decimal, such as `'$.amount'`.
    var isDecimalPath: Bool = false

    init(_ text: String, _ kind: Kind, in clause: String) {
        self.text = text
        self.kind = kind
        self.clause = clause
    }

    /// A function's call. SQL's own functions of numbers give way to exact ones where they are given a Decimal.
    init(calling name: String, with phrases: [SQLPhrase], in clause: String) {
        let quantifier: String = ["DISTINCT", "ALL"].first { $0 == phrases.first?.word } ?? ""
        let arguments: [ArraySlice<SQLPhrase>] = Array(phrases.dropFirst(quantifier.isEmpty ? 0 : 1)).items
        let kinds: [Kind] = arguments.map { $0.count == 1 ? $0[$0.startIndex].kind : .other }
        var texts: [String] = arguments.map { DecimalForms.text(of: $0) }
        var (function, kind): (String, Kind) = (name, .other)
        switch DecimalNames.name(name) {
        case let known where ["SUM", "AVG", "ROUND", "ABS"].contains(known) && kinds[0] >= .number:
            (function, kind) = ("schemagen_decimal_" + known.lowercased(), .computed)
        case "MIN", "MAX", "NULLIF":
            kind = .either(of: kinds)
            if kind == .computed { texts = texts.map(DecimalForms.asText) }
        case "COALESCE", "IFNULL", "LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE": kind = .either(of: kinds)
        case "IIF": kind = .either(of: kinds.dropFirst())
        case "JSON_EXTRACT": if arguments.count == 2, arguments[1].first?.isDecimalPath == true { kind = .number }
        case let known where known.hasPrefix("JSON_"):
            // What was computed is to be a number in JSON, however many digits it has.
            texts = zip(texts, kinds).map { text, kind in
                kind != .computed ? text : text.hasPrefix("schemagen_") ? "json(\(text))" : DecimalForms.asValue(text)
            }
        case let other: if other.hasPrefix("SCHEMAGEN_DECIMAL") { kind = .computed }
        }
        let start: String = quantifier.isEmpty ? "" : quantifier + " "
        self.init("\(function)(\(start)\(texts.joined(separator: ", ")))", kind, in: clause)
    }

    var isOperand: Bool { kind != .word }
    var isDecimal: Bool { kind >= .computed }
    /// The keyword or operator in upper case, or nothing for an operand.
    var word: String { isOperand ? "" : text.uppercased() }

    /// The operand with a sign or a `~` before it.
    fileprivate func prefixed(by sign: String) -> SQLPhrase {
        if sign == "-", isDecimal { return SQLPhrase("0", .other, in: clause).joined(by: sign, to: self) }
        return SQLPhrase("\(sign) \(text)", sign == "~" ? .other : .either(of: [kind]), in: clause)
    }

    /// The result of a binary operator, which is an exact function if either side is a Decimal.
    fileprivate func joined(by symbol: String, to right: SQLPhrase) -> SQLPhrase {
        guard let name = ["+": "add", "-": "sub", "*": "mul", "/": "div"][symbol], max(kind, right.kind) >= .number
        else {
            let isField: Bool = symbol == "->>" && right.isDecimalPath
            return SQLPhrase("\(text) \(symbol) \(right.text)", isField ? .number : .other, in: clause)
        }
        // A run of one operator is one call, since older parsers have room for only some thirty inside one another.
        let opening: String = "schemagen_decimal_\(name)("
        let isRun: Bool = kind == .computed && text.hasPrefix(opening) && text.hasSuffix(")")
        return SQLPhrase(
            "\(isRun ? String(text.dropLast()) : opening + argument), \(right.argument))", .computed, in: clause)
    }

    /// A literal is passed as text, so that it keeps all its digits.
    private var argument: String { text.contains(".") && DecimalText(text) != nil ? "'\(text)'" : text }
}

extension SQLPhrase.Kind {
    /// The kind of an expression that gives one of several operands.
    static func either(of kinds: some Sequence<Self>) -> Self { min(max(kinds.max() ?? .other, .other), .computed) }
}

/// A column of a SELECT.
struct SQLResult {
    let name: String?
    let isAliased: Bool
    let isDecimal: Bool
}

extension [SQLPhrase] {
    /// What stands between the commas.
    var items: [ArraySlice<SQLPhrase>] { split(omittingEmptySubsequences: false) { $0.word == "," } }

    /// For each SELECT of a query, its columns.
    var results: [[SQLResult]] {
        indices.filter { self[$0].word == "SELECT" }.map { start in
            let list = self[(start + 1)...].drop { ["DISTINCT", "ALL"].contains($0.word) }.prefix {
                $0.clause == "SELECT"
            }
            return Array(list).items.map { item in
                let isOneOperand: Bool = item.allSatisfy { $0.isOperand || $0.word == "AS" }
                return SQLResult(
                    name: item.last?.name, isAliased: item.count > 1,
                    isDecimal: isOneOperand && item.first?.isDecimal == true)
            }
        }
    }

    /// Joins each operator that binds more tightly than a comparison with its operands.
    func withOperatorsApplied() -> [SQLPhrase] {
        var phrases: [SQLPhrase] = []
        for offset in indices.reversed() {
            let isPrefix: Bool = ["-", "+", "~"].contains(self[offset].word) && self[..<offset].last?.isOperand != true
            if isPrefix, let operand = phrases.last, operand.isOperand {
                phrases[phrases.count - 1] = operand.prefixed(by: self[offset].word)
            } else {
                phrases.append(self[offset])
            }
        }
        return [["||", "->", "->>"], ["*", "/", "%"], ["+", "-"]].reduce(phrases.reversed()) { phrases, symbols in
            phrases.reduce(into: []) { result, right in
                guard right.isOperand, let symbol = result.last?.word, symbols.contains(symbol),
                    let left = result.dropLast().last, left.isOperand
                else { return result.append(right) }
                result.replaceSubrange((result.count - 2)..., with: [left.joined(by: symbol, to: right)])
            }
        }
    }
}
