import SchemaIR

extension Connection {
    /// Runs SQL that knows nothing of folded keys, under the unique constraints that are kept by them.
    ///
    /// Such SQL leaves its rows pending, where no constraint sees them. So for as long as it runs, each constraint has a
    /// second index, on the function that makes the keys. Then `INSERT OR IGNORE` skips "Inbox" beside "inbox".
    package func enforcingFoldedUniques(of tables: [Table], _ body: () throws -> Void) throws {
        var names: [String] = []
        defer {
            for name in names { _ = try? execute("DROP INDEX IF EXISTS \(name: name)") }
        }
        for table in tables {
            for index in table.indexes where index.isUnique {
                var (columns, isFolded): ([SQL], Bool) = ([], false)
                for key in index.keys {
                    let folded: FoldedKey? = table.foldedKeys.first { $0.column == key.property }
                    columns.append(folded.map { $0.folding.key(of: .name($0.value)) } ?? .name(key.property))
                    isFolded = isFolded || folded != nil
                }
                guard isFolded else { continue }
                try addTextFunction()
                let name: String = index.name + " by function"
                do {
                    try execute(index.definition(named: name, on: columns))
                    names.append(name)
                } catch let error as StoreError where error.isUniqueViolation {
                    // Another program has left duplicates, which this SQL may be about to mend.
                }
            }
        }
        try body()
    }
}
