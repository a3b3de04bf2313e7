import SchemaIR
import SchemagenCSQLite

/// Makes many alterations at the cost of one, by writing to `sqlite_schema` what ALTER TABLE would write there.
///
/// An added column or a new name is only a change to the text of a CREATE statement. ALTER TABLE makes that change, and
/// then parses the whole schema again, so altering each of 1,000 tables parses a million definitions. This edits all the
/// texts, and has SQLite parse them once:
///
///     ADD COLUMN "isbn" TEXT    CREATE TABLE "Book" ("_id" ..., "isbn" TEXT) STRICT
///     RENAME TO "Writer"        CREATE TABLE "Writer" (...), and REFERENCES "Writer" in other tables
///
/// It edits only the store's own definitions, whose form is known. Where one of the user's names a table, SQLite itself
/// renames that table and its columns. The edits are part of the caller's transaction, like any other write.
struct DefinitionEditor {
    private let connection: Connection
    private var definitions: [Definition] = []
    /// The store's own tables, under their present names in lower case.
    private var tables: [String: Definition] = [:]
    /// Every word of the user's definitions, in lower case.
    private var usersWords: Set<String> = []

    /// `ownNames` are those of the store's own tables and indexes.
    init(in connection: Connection, ownNames: Set<String>) throws {
        self.connection = connection
        let rows: [[SQLValue]] = try connection.rows(
            """
            SELECT rowid, type, name, tbl_name, sql FROM main.sqlite_schema UNION ALL \
            SELECT NULL, type, name, tbl_name, sql FROM temp.sqlite_schema
            """)
        for row in rows {
            let (type, name, text): (String, String, String) = (row[1].text ?? "", row[2].text ?? "", row[4].text ?? "")
            guard let id = row[0].integer, type == "table" || type == "index", ownNames.contains(name) else {
                for token in SQLToken.all(in: text) { usersWords.insert(SQLToken.unquoted(token.text).lowercased()) }
                continue
            }
            let definition = Definition(row: id, index: type == "index" ? name : nil, table: row[3].text ?? "", text)
            definitions.append(definition)
            if type == "table" { tables[name.lowercased()] = definition }
        }
    }

    /// Makes the alterations that it can, and gives back the rest, in order. That is all of them if this SQLite keeps
    /// `sqlite_schema` read-only.
    mutating func apply(_ alterations: [Alteration]) throws -> [Alteration] {
        var rest: [Alteration] = []
        // What concerns the same name as an alteration that is left to SQLite has to come after it.
        var waiting: Set<String> = []
        for alteration in alterations {
            let name: String = alteration.table.lowercased()
            var successor: String = name
            if case .rename(let new) = alteration.change { successor = new.lowercased() }
            if waiting.contains(name) || waiting.contains(successor) || !edit(alteration) {
                waiting.insert(name)
                waiting.insert(successor)
                rest.append(alteration)
            }
        }
        return try rest.count < alterations.count && save() ? rest : alterations
    }

    private mutating func edit(_ alteration: Alteration) -> Bool {
        let name: String = alteration.table.lowercased()
        guard let table = tables[name] else { return false }
        switch alteration.change {
        case .addColumn(let column): return table.addColumn(column)
        case .renameColumn(let old, let new): return !usersWords.contains(name) && table.renameColumn(old, to: new)
        case .rename(let new):
            guard !usersWords.contains(name), tables[new.lowercased()] == nil else { return false }
            table.table = new
            tables[name] = nil
            tables[new.lowercased()] = table
            return true
        }
    }

    private func save() throws -> Bool {
        var newNames: [String: String] = [:]
        for table in tables.values where table.table != table.formerTable {
            newNames[table.formerTable.lowercased()] = table.table
        }
        let isSaved: Bool = try withWritableSchema { update in
            for definition in definitions {
                definition.renameTables(newNames)
                guard let text = definition.editedText else { continue }
                try update.bind(.text(definition.index ?? definition.table), at: 0)
                try update.bind(.text(definition.table), at: 1)
                try update.bind(.text(text), at: 2)
                try update.bind(.integer(definition.row), at: 3)
                try update.run()
            }
        }
        guard isSaved else { return false }
        // This parses the new texts. It also raises the schema's version, which makes other connections do so, and makes
        // this one do so again after a rollback.
        try connection.executeScript(#"CREATE TABLE main.".probe" (x); DROP TABLE main.".probe""#)
        if newNames.isEmpty { return true }
        for row in try connection.rows("SELECT rowid, name FROM main.sqlite_sequence") {
            guard let name = newNames[row[1].text?.lowercased() ?? ""] else { continue }
            try connection.execute("UPDATE main.sqlite_sequence SET name = \(.text(name)) WHERE rowid = \(row[0])")
        }
        return true
    }

    /// Apple's builds start a connection in defensive mode, where the pragma does nothing. That mode guards against
    /// the SQL of others, of which none runs here.
    private func withWritableSchema(_ body: (Statement) throws -> Void) throws -> Bool {
        var isDefensive: Bool = false
        defer {
            // Unlike the pragma, this cannot fail.
            schemagen_set_option(connection.handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0)
            if isDefensive { schemagen_set_option(connection.handle, SQLITE_DBCONFIG_DEFENSIVE, 1) }
        }
        var update: Statement? = try prepareUpdate()
        if update == nil {
            isDefensive = true
            schemagen_set_option(connection.handle, SQLITE_DBCONFIG_DEFENSIVE, 0)
            update = try prepareUpdate()
        }
        guard let update else { return false }
        try body(update)
        try connection.executeScript("PRAGMA writable_schema = RESET")
        return true
    }

    private func prepareUpdate() throws -> Statement? {
        try connection.executeScript("PRAGMA writable_schema = ON")
        return try? Statement(
            "UPDATE main.sqlite_schema SET name = ?, tbl_name = ?, sql = ? WHERE rowid = ?", on: connection)
    }
}
