import SchemaIR

/// Tells which names in one SQL statement stand for Decimals. Every name here is in upper case, and without quotes.
struct DecimalNames {
    /// A table that one SELECT reads, and what its columns may be qualified with there.
    private typealias Source = (table: Table, qualifiers: [String])

    static let compoundOperators: Set<String> = ["UNION", "EXCEPT", "INTERSECT"]
    private static let tableMarkers: Set<String> = ["FROM", "JOIN", "UPDATE", "INTO", ",", "."]

    private let tables: [String: Table]
    /// The Decimals among the fields of all structs. These alone keep their case, as JSON does.
    private let fields: Set<String>
    /// The tables whose columns may be passed on unnamed, by a `SELECT *` or a view.
    private var passedOn: [Table] = []
    /// The sources of each SELECT around the present token, the outermost first.
    private var scopes: [[Source]] = []
    /// The names of the columns of the statement's own queries, and whether any column of each name is a Decimal.
    private(set) var results: [String: Bool] = [:]

    /// `table` is the one whose rows an expression is about.
    init(_ tokens: [String], of layout: StoreLayout, over table: String?) {
        tables = Dictionary(layout.tables.map { ($0.name.uppercased(), $0) }) { first, _ in first }
        fields = Set(layout.index.structs.values.flatMap(\.fields).filter { $0.type.scalar == .decimal }.map(\.name))
        if let name = table?.uppercased(), let own = tables[name] { scopes = [[(own, [name])]] }
        let named: [Table] = Set(tokens.map(DecimalNames.name)).compactMap { tables[$0] }
        passedOn = named.isEmpty && table == nil ? layout.tables : named
    }

    static func name(_ token: String) -> String { SQLToken.unquoted(token).uppercased() }

    func isDecimalField(at path: String) -> Bool {
        path.split(separator: ".").last.map { fields.contains(String($0)) } ?? false
    }

    mutating func addResult(_ name: String, isDecimal: Bool) { results[name] = isDecimal || results[name] == true }

    /// Begins the scope of the SELECT with which the tokens begin.
    mutating func enter(_ tokens: ArraySlice<String>) {
        var sources: [Source] = []
        var depth: Int = 0
        for offset in tokens.indices.dropLast() {
            let word: String = tokens[offset].uppercased()
            depth += word == "(" ? 1 : word == ")" ? -1 : 0
            if depth < 0 || (depth == 0 && DecimalNames.compoundOperators.contains(word)) { break }
            guard depth == 0, DecimalNames.tableMarkers.contains(word),
                let table = tables[DecimalNames.name(tokens[offset + 1])]
            else { continue }
            let alias: String? = tokens[(offset + 2)...].first { $0.uppercased() != "AS" }
            sources.append((table, [tokens[offset + 1], alias ?? ""].map(DecimalNames.name)))
        }
        scopes.append(sources)
    }

    mutating func leave() { scopes.removeLast() }

    /// The nearest table with such a column decides. Failing that, the column comes from a subquery or a view.
    func isDecimal(_ column: String, of qualifier: String?) -> Bool {
        func verdict(of tables: [Table]) -> Bool? {
            let columns: [Column] = tables.flatMap(\.columns).filter { $0.name.uppercased() == column }
            return columns.isEmpty ? nil : columns.contains(where: \.holdsDecimals)
        }
        for scope in scopes.reversed() {
            let sources: [Source] = scope.filter { qualifier.map($0.qualifiers.contains) ?? true }
            if let found = verdict(of: sources.map(\.table)) { return found }
        }
        return results[column] ?? (verdict(of: passedOn) == true)
    }
}
