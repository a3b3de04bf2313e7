@_spi(V1) import RuntimeSupport
import SchemaPostgres

/// Compares a whole store on a server with its schema. The server itself keeps the uniques and the folded keys.
struct ServerIntegrityCheck {
    private let map: StoreMap
    private let reader: ServerSnapshot

    init(_ map: StoreMap, reader: ServerSnapshot) { (self.map, self.reader) = (map, reader) }

    func problems() throws -> [PersistenceError] {
        // Rows cannot be judged in the wrong tables.
        let differences: [String] = try reader.layout.differences(in: reader.connection)
        if !differences.isEmpty { return differences.map { PersistenceError(.storeWasAltered, $0) } }
        return try RowAudit(map.schema).problems { table, body in
            try reader.connection.forEachBatch(
                of: "SELECT \(map.selection(of: table).sql) FROM \(map[table].name) AS t0"
            ) {
                try $0.forEachRow(body)
            }
        } keysFoundBy: { check, limit in
            try reader.connection.keys(foundBy: check, limit: limit)
        }
    }
}
