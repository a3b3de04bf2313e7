// Queries for the keys of the rows that keep a constraint or an index from being made.
extension ServerTable {
    /// The rows that have the same values as another, under a unique constraint.
    package func duplicates(under index: TableIndex, among keys: [Int64]? = nil) -> ServerSQL {
        let same: [ServerSQL] = index.keys.flatMap { self[$0.property].parts }.map { "a.\($0) = b.\($0)" }
        let covered: [ServerSQL] =
            index.entities.isEmpty ? [] : ["a", "b"].map { "\(raw: $0)._entity IN (\(names: index.entities))" }
        let tests: ServerSQL = (same + covered + ["a._id <> b._id"]).joined(" AND ")
        let range: ServerSQL = keys.map { "a._id = ANY(\(keys: $0)) AND " } ?? ""
        return "SELECT a._id FROM \(name) AS a WHERE \(range)EXISTS (SELECT FROM \(name) AS b WHERE \(tests))"
    }

    /// Nil for a part that any rows meet. A pair is known by its source.
    func rows(breaking part: Part, in layout: ServerLayout) -> ServerSQL? {
        if case .unique(let index) = part.kind { return duplicates(under: index) }
        guard let target = part.target else { return nil }
        let link: ServerSQL = self[part.columns[0]].name
        return """
            SELECT a.\(columns[0].name) FROM \(name) AS a WHERE a.\(link) IS NOT NULL \
            AND NOT EXISTS (SELECT FROM \(layout[target].name) AS b WHERE b._id = a.\(link))
            """
    }

    /// Nil if no value of the part's columns can be too long.
    func rowsOverflowing(_ part: Part) -> ServerSQL? {
        let long: [ServerColumn] = part.columns.map { self[$0] }.filter {
            [.text, .data].contains($0.type) && $0.source.role != .entity
        }
        guard !long.isEmpty else { return nil }
        return
            "SELECT _id FROM \(name) WHERE \(long.map { "coalesce(octet_length(\($0.name)), 0)" }.joined(" + ")) > \(ServerTable.indexedByteLimit)"
    }
}
