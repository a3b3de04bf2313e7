import SchemaIR

/// The statements that read the user's views and fire their triggers. Each that compiled before a migration must
/// compile after it. SQLite's own check of a rename misses a column that a trigger assigns, and a count of columns.
struct UserStatements {
    private struct Use: Hashable {
        /// Such as `view names`.
        var object: String
        var verb: String
    }

    private let connection: Connection
    private var working: Set<Use> = []

    init(in connection: Connection) throws {
        self.connection = connection
        working = Set(try outcomes().filter { $0.problem == nil }.map(\.use))
    }

    func check() throws {
        if working.isEmpty { return }
        let broken: [(use: Use, problem: String?)] = try outcomes().filter {
            $0.problem != nil && working.contains($0.use)
        }
        guard let problem = broken.first?.problem else { return }
        // A statement fires all the triggers of its table, and its error does not say which of them failed.
        let suspects: Set<String> = Set(broken.filter { $0.problem == problem }.map(\.use.object))
        throw MigrationRefusal(userObject: "\(Array(suspects).alphabetical().joined(separator: " or ")): \(problem)")
    }

    private func outcomes() throws -> [(use: Use, problem: String?)] {
        let objects: [[String]] = try connection.rows(
            """
            SELECT type, name, tbl_name FROM main.sqlite_schema \
            WHERE type IN ('view', 'trigger') AND name NOT GLOB \(.text(FoldedKey.triggerPattern)) ORDER BY type DESC, name
            """
        ).map { $0.map { $0.text ?? "" } }
        return try objects.flatMap { object in
            try (object[0] == "view" ? ["SELECT"] : ["INSERT", "UPDATE", "DELETE"]).map { verb in
                (Use(object: "\(object[0]) \(object[1])", verb: verb), try problem(with: verb, on: object[2]))
            }
        }
    }

    private func problem(with verb: String, on table: String) throws -> String? {
        do {
            let columns: [SQL] = try connection.rows("SELECT name FROM pragma_table_info(\(.text(table)))")
                .map { "\(name: $0[0].text ?? "") = NULL" }
            let statement: SQL =
                switch verb {
                case "SELECT": "SELECT * FROM main.\(name: table)"
                case "INSERT": "INSERT INTO main.\(name: table) DEFAULT VALUES"
                case "UPDATE": "UPDATE main.\(name: table) SET \(columns.joined(", "))"
                default: "DELETE FROM main.\(name: table)"
                }
            _ = try Statement(statement.text, on: connection)
            return nil
        } catch let error as StoreError where error.kind == .sqlite {
            return error.message
        }
    }
}
