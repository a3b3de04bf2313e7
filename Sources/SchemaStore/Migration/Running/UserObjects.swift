/// The indexes, triggers and views that the user added to a store. A migration keeps every one of them, or refuses.
struct UserObjects {
    private struct Object {
        var type: String
        var name: String
        var table: String
        var definition: String
    }

    private let connection: Connection
    private let ownIndexes: Set<String>
    /// What must be there at the end.
    private var expected: [Object] = []
    private var suspended: [Object] = []

    init(in connection: Connection, plan: MigrationPlan) throws {
        self.connection = connection
        ownIndexes = Set((plan.old.tables + plan.new.tables).flatMap(\.indexes).map(\.name))
        let discarded: Set<String> = Set(plan.discardedTables.map { $0.lowercased() })
        expected = try present().filter { !discarded.contains($0.table.lowercased()) }
    }

    var isEmpty: Bool { expected.isEmpty }

    /// SQLite reads every trigger and view when it alters a table, and fails if one no longer makes sense. From 3.54 on,
    /// it also cannot carry them through the rename of a column from or to `rowid` or `oid`.
    static func refusingIfBroken(_ body: () throws -> Void) throws {
        do {
            try body()
        } catch let error as StoreError
            where error.kind == .sqlite && ["error in ", "cannot rename "].contains(where: error.message.hasPrefix)
        {
            throw MigrationRefusal(userObject: error.message)
        }
    }

    /// Triggers go too, because moving rows is no edit that they should hear of.
    mutating func suspend(on tables: [String]) throws {
        if isEmpty || tables.isEmpty { return }
        let disturbed: Set<String> = Set(tables.map { $0.lowercased() })
        suspended = try present().filter { $0.type != "index" || disturbed.contains($0.table.lowercased()) }
        for object in suspended.reversed() {
            try connection.execute("DROP \(raw: object.type) IF EXISTS \(name: object.name)")
        }
    }

    func restore() throws {
        if isEmpty { return }
        for object in suspended {
            do {
                try connection.executeScript(object.definition)
            } catch let error as StoreError where error.kind == .sqlite {
                throw MigrationRefusal(userObject: "\(object.type) \(object.name): \(error.message)")
            }
        }
        let names: Set<String> = Set(try present().map(\.name))
        if let orphan = expected.first(where: { !names.contains($0.name) }) {
            throw MigrationRefusal(userObject: "\(orphan.type) \(orphan.name) is on \(orphan.table), which is dropped")
        }
        // Creating a trigger or a view does not resolve its names. A rename does, for all of them.
        try UserObjects.refusingIfBroken {
            try connection.executeScript(
                #"CREATE TABLE ".probe" (x); ALTER TABLE ".probe" RENAME TO ".probed"; DROP TABLE ".probed""#)
        }
    }

    /// In an order in which they can be created: a trigger may be on a view.
    private func present() throws -> [Object] {
        try connection.rows(
            """
            SELECT type, name, tbl_name, sql FROM main.sqlite_schema \
            WHERE type <> 'table' AND sql IS NOT NULL AND name NOT GLOB \(.text(FoldedKey.triggerPattern)) \
            ORDER BY type = 'trigger', rowid
            """
        )
        .map { $0.map { $0.text ?? "" } }.map { Object(type: $0[0], name: $0[1], table: $0[2], definition: $0[3]) }
        .filter { !ownIndexes.contains($0.name) }
    }
}
