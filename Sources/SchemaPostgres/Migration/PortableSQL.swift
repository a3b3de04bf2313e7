extension ServerSQL {
    /// SQL that the migration planner wrote for either store, for a transaction whose search path starts at the store.
    ///
    /// Names become the server's, and a subquery after FROM gains the alias that PostgreSQL 15 asks for.
    package init(portable sql: SQL) {
        let tokens: [SQLToken] = SQLToken.all(in: sql.text)
        self.init(raw: "")
        var needsAlias: [Bool] = []
        for (offset, token) in tokens.enumerated() {
            let before: String? = offset > 0 ? tokens[offset - 1].text : nil
            let after: String? = offset + 1 < tokens.count ? tokens[offset + 1].text : nil
            if token.isSpaced { self += " " }
            switch token.text {
            // The server looks among the temporary tables first.
            case "temp" where after == ".": break
            case "." where before == "temp": break
            case "(":
                needsAlias.append((before == "FROM" || before == "JOIN") && after == "SELECT")
                self += before == "IN" && after == ")" ? "(SELECT NULL WHERE false" : "("
            case ")": self += needsAlias.popLast() == true && after != "AS" ? ") AS _q\(offset)" : ")"
            case let text where text.utf8.first == UInt8(ascii: "\""):
                self += .name(serverName(SQLToken.unquoted(text)))
            case let text: appendLiteral(text)
            }
        }
    }
}

extension ServerConnection {
    /// The first keys that a portable check finds.
    package func keys(foundBy check: RowCheck, limit: Int) throws -> [Int64] {
        try rows("SELECT * FROM (\(ServerSQL(portable: check.query))) AS found ORDER BY 1 LIMIT \(limit)").integers()
    }
}

extension Namespace {
    /// What a transaction that runs portable SQL begins with. Past its memory, a `NOT IN` would take quadratic time.
    var portableSettings: [ServerSQL] {
        ["SET LOCAL work_mem = '64MB'", "SET LOCAL hash_mem_multiplier = 100", "SET LOCAL jit = off", searchPath]
    }
}
