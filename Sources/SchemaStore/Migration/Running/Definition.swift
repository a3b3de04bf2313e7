import SchemaIR

/// The CREATE statement of one of a store's own tables or indexes, which it edits as ALTER TABLE does.
final class Definition {
    /// Its rowid in `sqlite_schema`.
    let row: Int64
    /// The name of the index, or nil for a table.
    let index: String?
    let formerTable: String
    var table: String
    private let text: String
    private lazy var tokens: [SQLToken] = SQLToken.all(in: text)
    private var isEdited: Bool = false

    init(row: Int64, index: String?, table: String, _ text: String) {
        self.row = row
        self.index = index
        formerTable = table
        self.table = table
        self.text = text
    }

    var editedText: String? {
        guard isEdited else { return nil }
        var result: String = ""
        for token in tokens {
            if token.isSpaced { result += " " }
            result += token.text
        }
        return result
    }

    /// The column goes after the others, and before a join table's primary key. False if the text has no such place.
    func addColumn(_ definition: String) -> Bool {
        guard
            let end = separators().dropFirst().first(where: { tokens[$0].text == ")" || isWord("primary", at: $0 + 1) })
        else { return false }
        tokens.insert(contentsOf: SQLToken.all(in: ", " + definition), at: end)
        isEdited = true
        return true
    }

    /// No other definition names the column: a plan drops its indexes first, and never renames a key.
    func renameColumn(_ old: String, to new: String) -> Bool {
        guard let before = separators().dropLast().first(where: { SQLToken.unquoted(tokens[$0 + 1].text) == old })
        else { return false }
        setName(new, at: before + 1)
        return true
    }

    /// Takes the new names of tables, under their former ones in lower case.
    func renameTables(_ newNames: [String: String]) {
        if newNames.isEmpty { return }
        for offset in tokens.indices.dropFirst()
        where isWord(index == nil ? "table" : "on", at: offset - 1) || isWord("references", at: offset - 1) {
            if let name = newNames[SQLToken.unquoted(tokens[offset].text).lowercased()] { setName(name, at: offset) }
        }
        table = newNames[formerTable.lowercased()] ?? table
    }

    /// The offsets of the brackets around the columns, and of the commas between them.
    private func separators() -> [Int] {
        var offsets: [Int] = []
        var depth: Int = 0
        for (offset, token) in tokens.enumerated() {
            if token.text == "(" { depth += 1 }
            if depth == 1, token.text == "(" || token.text == "," || token.text == ")" { offsets.append(offset) }
            if token.text == ")" { depth -= 1 }
        }
        return offsets
    }

    private func isWord(_ word: String, at offset: Int) -> Bool {
        offset < tokens.count && tokens[offset].text.utf8.count == word.utf8.count
            && tokens[offset].text.lowercased() == word
    }

    private func setName(_ name: String, at offset: Int) {
        tokens[offset].text = SQL.name(name).text
        isEdited = true
    }
}
