import SchemaIR

/// The order of one attribute's values, which queries, sorted to-manys and migrations all follow. Nil is least, and text
/// goes by its bytes, or by those of its folded key.
package struct ValueOrder {
    /// Decimals are canonical text, which is equal when the numbers are but does not sort as they do.
    private var isDecimal: Bool = false
    /// An enum's stored names, least first, where the app has made it `Comparable`.
    private var ranking: [String]?
    private var folding: TextFolding?

    /// `enumOrders` holds such rankings by the enums' stored names.
    package init(of attribute: Attribute, isNatural: Bool, enumOrders: [String: [String]]) {
        self.init(of: attribute.type)
        folding = isNatural ? .natural : attribute.ignoring
        if case .enumeration(let name) = attribute.type.unwrapped { ranking = enumOrders[name] }
    }

    package init(of type: ValueType?) { isDecimal = type?.scalar == .decimal }

    package init(ranking: [String]) { self.ranking = ranking }

    /// What follows a sort key in SQL.
    package var collation: SQL { isDecimal ? " COLLATE schemagen_decimal" : "" }

    /// What a value is sorted by, in SQL.
    package func sortKey(of value: SQL) -> SQL {
        guard let ranking else { return folding?.key(of: value) ?? value }
        var sql: SQL = "CASE \(value)"
        for (rank, name) in ranking.enumerated() { sql += " WHEN \(.literal(.text(name))) THEN \(raw: String(rank))" }
        return "\(sql) END"
    }

    /// What a value is sorted by, in memory.
    package func sortKey(of value: SQLValue) -> SQLValue {
        if let folding, let text = value.text { return .text(text.folded(folding)) }
        guard let ranking else { return value }
        return ranking.firstIndex { $0 == value.text }.map { .integer(Int64($0)) } ?? .null
    }

    /// Compares two sort keys.
    package func precedes(_ left: SQLValue, _ right: SQLValue) -> Bool {
        switch (left, right) {
        case (_, .null): return false
        case (.null, _): return true
        case (.integer(let left), .integer(let right)): return left < right
        case (.real(let left), .real(let right)): return left < right
        case (.text(let left), .text(let right)):
            if isDecimal, let left = DecimalText(left), let right = DecimalText(right) { return left < right }
            return left.utf8.lexicographicallyPrecedes(right.utf8)
        case (.blob(let left), .blob(let right)): return left.lexicographicallyPrecedes(right)
        default: return false
        }
    }
}
