/// The name that a table, a column or an index of a layout has on a server.
///
/// A plain name goes in lower case, as PostgreSQL folds one that is not quoted. So `SELECT publishedYear FROM Book` runs on
/// both stores. Names in a schema differ in more than case, and so cannot collide.
package func serverName(_ name: String) -> String {
    var bytes: [UInt8] = Array(name.utf8)
    if !bytes.contains(UInt8(ascii: ".")) { bytes = bytes.map { $0 &- 65 < 26 ? $0 | 0x20 : $0 } }
    var result = String(decoding: bytes, as: UTF8.self)
    // Every table has these already. `xmin_` gains a mark too, to make way.
    let stem = String(decoding: bytes.reversed().drop { $0 == UInt8(ascii: "_") }.reversed(), as: UTF8.self)
    if ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"].contains(stem) { result += "_" }
    guard result.utf8.count > 63 else { return result }
    // The server would cut it too, and then find two the same.
    let hash: Substring = digest(of: result).suffix(12)
    while result.utf8.count > 50 { result.unicodeScalars.removeLast() }
    return result + "_" + hash
}

/// The PostgreSQL schema that holds one store.
package struct Namespace: Sendable {
    package let name: String

    package init(_ name: String) throws {
        guard (1...63).contains(name.utf8.count), !name.utf8.contains(0), !name.hasPrefix("pg_") else {
            throw StoreError(.cannotOpen, "a namespace has 1 to 63 bytes, and does not start with pg_")
        }
        self.name = name
    }

    /// The one that a schema's store has, unless it is given another.
    package init(defaultFor schema: String) throws { try self.init(serverName(schema)) }

    /// One of its objects, by the name that the server has for it.
    package subscript(object: String) -> ServerSQL { "\(name: name).\(name: object)" }

    /// Lets the rest of the transaction name the store's tables alone, as people's own SQL does.
    package var searchPath: ServerSQL {
        "SELECT set_config('search_path', concat_ws(', ', \(text: ServerSQL.name(name).text), nullif(nullif(current_setting('search_path'), ''), '\"\"')), true)"
    }
}
