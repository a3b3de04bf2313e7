/// What one of a migration's statements or expressions may read, going by the names in it.
package struct SQLReading {
    /// The key of `set`, or nil for a repair.
    package let key: String?
    package let text: String
    private let index: SchemaIndex
    /// In lower case, as are the other names. Text and comments hold none.
    private let identifiers: Set<String>
    /// The tables whose columns are in reach.
    private var tables: Set<String>
    /// The table whose unique constraints decide what the statement does, as in `INSERT OR IGNORE INTO Tag`.
    private(set) var conflictTable: String?

    package var statement: Migration.Statement { key.map { .set(key: $0) } ?? .repair(text) }

    /// All of a migration's SQL. The names are those of its recorded start.
    package static func all(in migration: Migration) -> [SQLReading] {
        if migration.repairs.isEmpty && migration.values.isEmpty { return [] }
        let (old, new): (SchemaIndex, SchemaIndex) = (SchemaIndex(migration.from), SchemaIndex(migration.to))
        let names = NameMap(old: migration.from.entities, new: migration.to.entities)
        func tables(of key: String) -> [String] {
            new.family(of: String(key.prefix { $0 != "." })).compactMap { names.oldNames[$0.name] }
                .filter { old.entities[$0]?.isAbstract == false }.map { old.root(of: $0).lowercased() }
        }
        let repairs: [SQLReading] = migration.repairs.map { SQLReading(key: nil, text: $0, over: [], in: old) }
        let values: [SQLReading] = migration.values.sorted(on: \.key)
            .map { SQLReading(key: $0.key, text: $0.value, over: tables(of: $0.key), in: old) }
        // A temporary table carries the columns of the tables that it is made from.
        let copied: [String] = repairs.filter { !$0.identifiers.isDisjoint(with: ["temp", "temporary"]) }
            .flatMap(\.tables)
        return (repairs + values).map { original in
            var reading: SQLReading = original
            reading.tables.formUnion(copied)
            return reading
        }
    }

    private init(key: String?, text: String, over own: [String], in index: SchemaIndex) {
        self.key = key
        self.text = text
        self.index = index
        let words: [String] = SQLToken.all(in: text.lowercased()).compactMap(\.word)
        identifiers = Set(words)
        tables = identifiers.union(own)
        let pairs: [[String]] = zip(words, words.dropFirst()).map { [$0, $1] }
        let clauses: [[String]] = [["or", "ignore"], ["or", "replace"], ["replace", "into"], ["on", "conflict"]]
        guard pairs.contains(where: clauses.contains) else { return }
        let verb: Int = pairs.firstIndex { $0[0] == "into" || $0 == ["update", "or"] } ?? words.count
        conflictTable = words[verb...].dropFirst(words.dropFirst(verb).first == "into" ? 1 : 3).first { $0 != "main" }
    }

    @inline(never)
    package func reads(_ path: PropertyPath) -> Bool {
        identifiers.contains(path.description.lowercased())
            || identifiers.contains(path.name.lowercased())
                && index.lineage(of: path.entity).contains { tables.contains($0.name.lowercased()) }
    }

    /// A field is named inside a JSON path, where its struct cannot be told.
    @inline(never)
    func reads(field: String) -> Bool {
        let name: String = field.lowercased()
        let words: [Substring] = text.lowercased().split { !$0.isLetter && !$0.isNumber && $0 != "_" }
        return name.split { !$0.isLetter && !$0.isNumber && $0 != "_" }.allSatisfy(words.contains)
    }

    /// Whether it reads an entity's table, a property or a field.
    @inline(never)
    package func reads(_ subject: SchemaChange.Subject) -> Bool {
        guard let member = subject.member else { return identifiers.contains(subject.name.lowercased()) }
        return subject.section == .entities ? reads(PropertyPath(subject.name, member)) : reads(field: member)
    }
}
