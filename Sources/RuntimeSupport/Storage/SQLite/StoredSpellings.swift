import SchemaStore

/// Narrows a test for some texts to the spellings of them that a table holds, so that an index can answer it.
///
/// "Résumé" has four spellings, which a query can list. A path of twenty Korean syllables has millions. But an index says in
/// one step whether any text starts with "Ré", or with "Re" and an accent, and only the starts that are stored are carried on.
/// Mostly one spelling is left, and then the index gives the order too.
struct StoredSpellings {
    private enum Test {
        /// The column is one of the texts, in any spelling.
        case anySpelling
        /// The texts are the spellings of one, and the column is one of them, or starts with one.
        case listed, listedPrefix
    }

    /// For more texts than this, reading the table is quicker.
    private static let textLimit: Int = 256

    private var column: Term
    private var texts: [String] = []
    private var test: Test = .listed
    /// The conditions on the columns that come before it in an index.
    private var leading: [Term] = []

    /// Nil unless an index could answer the condition, and would do better with fewer spellings.
    init?(of condition: Term, in plan: QueryPlan, of entity: EntityMap) {
        switch condition.kind {
        case .isIn(let field, let list) where list.count <= StoredSpellings.textLimit:
            column = field
            if case .folded(let text, .canonical) = field.kind { (column, test) = (text, .anySpelling) }
            for case .value(.text(let text)?) in list { texts.append(text) }
        case .any(let choices):
            guard case .text(let field, .prefix, _) = choices[0].kind else { return nil }
            (column, test) = (field, .listedPrefix)
            for choice in choices {
                guard case .text(let other, .prefix, let text) = choice.kind, other.ownSlot == field.ownSlot,
                    other.column(of: entity, in: plan.scope) != nil, other.ownSlot != nil
                else { return nil }
                texts.append(text)
            }
        default: return nil
        }
        guard let property = column.column(of: entity, in: plan.scope), let first = texts.first else { return nil }
        // A list gains only the order, which matters only to a limited query.
        guard test == .anySpelling || (plan.limit != nil && texts.allSatisfy { $0 == first }),
            test != .listed || !property.isUnique
        else { return nil }
        func equality(on slot: Int) -> Term? {
            plan.conditions.first {
                guard let test = $0.columnTest(of: entity, in: plan.scope) else { return false }
                return test.slot == slot && (test.kind == .equality || test.kind == .oneOf)
            }
        }
        for slots in entity.indexes {
            guard let place = slots.firstIndex(of: property.slot) else { continue }
            leading = slots[..<place].compactMap(equality)
            if leading.count == place { return }
        }
        return nil
    }

    /// A condition with the same answer, or nil if a text is past spelling out.
    func narrowed(in scope: Int64, of entity: EntityMap, by prober: inout QueryProber) throws -> Term? {
        var found: [String] = []
        for text in texts {
            guard let pieces = test == .anySpelling ? Spellings(of: text)?.pieces : [[text]] else { return nil }
            var starts: [String] = [""]
            for (offset, ways) in pieces.enumerated() {
                starts = Spellings.continuing(starts, by: ways)
                let isLast: Bool = offset == pieces.count - 1
                guard isLast || starts.count > 4 else { continue }
                starts = try starts.filter { start in
                    let probe = QueryPlan(
                        scope: scope, conditions: leading + [condition(start, isWhole: isLast)], limit: 1)
                    return try !prober.keys(probe, of: entity, from: .sample, isOrdered: false).isEmpty
                }
            }
            found += starts
        }
        if found.count == 1 { return condition(found[0]) }
        if test == .listedPrefix, !found.isEmpty { return Term(.any(found.map { condition($0) })) }
        return Term(.isIn(column, found.map { .value(.text($0)) }))
    }

    private func condition(_ text: String, isWhole: Bool = true) -> Term {
        Term(
            isWhole && test != .listedPrefix
                ? .compare(column, .equal, Term(.value(.text(text)))) : .text(column, .prefix, text))
    }
}
