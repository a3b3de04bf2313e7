import SchemaIR
import SchemaStore

/// A `Field` without its type: a term, and how its values are compared. The typed API only passes these on, so that none of
/// this is generic.
struct Operand {
    let term: Term
    /// What comparisons of the text ignore: the attribute's `ignoring`, or all that the natural order does.
    var folding: TextFolding?
    /// The field's type, without its `?`.
    let type: Any.Type

    init(_ term: Term, folding: TextFolding? = nil, type: Any.Type) {
        (self.term, self.folding, self.type) = (term, folding, type)
    }

    private var isText: Bool { type == String.self }

    /// What it is sorted by.
    var ordinal: Term { ordinal(of: term) }

    /// What is the same for values that Swift calls equal, or that are equal but for what is ignored. It sorts as they do.
    var identity: Term { isText ? term.folded(folding ?? .canonical) : ordinal }

    /// A nil value stands for one that cannot be stored.
    func equals(_ value: SQLValue?) -> Term {
        if folding == nil, let text = value?.text, isText, Spellings.mayBeSeveral(of: text) {
            return isIn([.text(text)])
        }
        return Term(.compare(folding.map(term.folded) ?? term, .equal, key(of: Term(.value(value)))))
    }

    func equals(_ other: Operand) -> Term {
        guard isText else { return Term(.compare(term, .equal, other.term)) }
        let both: TextFolding = (folding ?? .canonical).union(other.folding)
        return Term(.compare(term.folded(both), .equal, other.term.folded(both)))
    }

    func isIn(_ values: [SQLValue?]) -> Term {
        guard isText else { return Term(.isIn(term, values.map(Term.Kind.value))) }
        var spellings: [Term.Kind] = []
        for text in values.compactMap({ $0?.text }) {
            guard folding == nil, let all = Spellings(of: text)?.starts(upTo: Spellings.listLimit), all.areWhole else {
                return Term(.isIn(identity, values.map { Term(.value($0)).folded(folding ?? .canonical).kind }))
            }
            for text in all.texts { spellings.append(.value(.text(text))) }
        }
        return Term(.isIn(term, spellings))
    }

    func compared(_ comparison: Term.Comparison, to other: Operand) -> Term {
        var both: Operand = self
        both.folding = folding?.union(other.folding) ?? other.folding
        return Term(.compare(both.ordinal, comparison, both.ordinal(of: other.term)))
    }

    /// Looks for some text in this one, whichever accents either has composed.
    func has(_ test: Term.TextTest, _ text: String) -> Term {
        let exact = Term(.text(identity, test, text.folded(folding ?? .canonical)))
        guard test == .prefix, folding == nil, let starts = Spellings(of: text)?.starts(upTo: 4) else { return exact }
        // An index knows only bytes. It finds the candidates, under each way to spell their first letters.
        let ranges: [Term] = starts.texts.map { Term(.text(term, .prefix, $0)) }
        return Term(.all([ranges.count == 1 ? ranges[0] : Term(.any(ranges)), exact]))
    }

    func applying(_ operation: Term.Operation, _ other: Operand) -> Operand {
        let result: Any.Type = other.type == Decimal.self ? Decimal.self : type
        return Operand(
            Term(.computed(term, operation, other.term, as: Term.OperandKind(result))),
            folding: folding?.union(other.folding) ?? other.folding, type: result)
    }

    private func key(of other: Term) -> Term { folding.map(other.folded) ?? other }

    private func ordinal(of value: Term) -> Term {
        if type is any _BuiltInScalar.Type { return key(of: value) }
        return rankedCases(of: type).map { Term(.rank(value, among: $0)) } ?? value
    }
}

extension Term {
    /// The key of some text. That of a constant is worked out now.
    func folded(_ folding: TextFolding) -> Term {
        guard case .value(let value) = kind else { return Term(.folded(self, folding)) }
        return value?.text.map { Term(.value(.text($0.folded(folding)))) } ?? self
    }
}

extension Term.OperandKind {
    init(_ type: Any.Type) {
        self =
            type == String.self
            ? .text
            : type == Decimal.self
                ? .decimal : type == Double.self || type == Date.self ? .double : type == Float.self ? .float : .integer
    }
}
