/// Copies a whole store to a new file or to a server, with its ids, its migrations and what `runOnce` has recorded.
///
/// The copy is one transaction. Before that is committed, every value is read back and compared with the source's.
package struct StoreCopier {
    /// The rows that the destination cannot take. Nothing has been written.
    package struct Refusal: Error, CustomStringConvertible {
        /// One sentence for each, which names it by its key.
        package let rows: [String]

        package var description: String {
            "the store cannot be copied as it is:\n" + rows.map { "    " + $0 }.joined(separator: "\n")
        }
    }

    private let source: any StoreSnapshot
    private let layout: StoreLayout
    package var progress: ((MigratorProgress) -> Void)?

    package init(_ source: any StoreSnapshot) { (self.source, layout) = (source, StoreLayout(source.record.schema)) }

    /// Returns how many rows and pairs it has copied.
    package func copy(toFile path: String) throws -> Int { try NewStoreFile(at: path).write(copy(into:)) }

    /// The same, into an empty SQLite database.
    package func copy(into connection: Connection) throws -> Int {
        try refuseIfAltered()
        try connection.switchToWAL()
        try connection.addTextFunction()
        // With them on, each new row would scan the tables that point at it, which have no indexes yet.
        try connection.executeScript("PRAGMA foreign_keys = OFF")
        defer { try? connection.executeScript("PRAGMA foreign_keys = ON") }
        return try connection.writing {
            let metadata = StoreMetadata(connection)
            try metadata.create()
            for table in layout.tables { try connection.execute(table.definition()) }
            for table in layout.tables { try fill(table, in: connection) }
            for table in layout.tables { for sql in table.definitions.dropFirst() { try connection.execute(sql) } }
            try refuseBrokenLinks(in: connection)
            try connection.fillFoldedKeys(in: layout.tables)
            try metadata.stamp(source.record.schema, migrations: source.record.migrations)
            try metadata.set(.identity, to: .text(source.record.identity))
            try metadata.set(.retiredKey, to: .integer(source.highestKey()))
            try metadata.set(.restorations, to: .integer(source.record.restorations))
            try metadata.setFormerNames(source.record.formerNames)
            for name in try source.runs() {
                try connection.execute("INSERT INTO _schemagen VALUES (\(StoreMetadata.key(ofRun: name)), 1)")
            }
            return try compare(with: FileSnapshot(connection))
        }
    }

    /// Returns how many rows and pairs it has copied. The namespace must hold no store.
    package func copy(to namespace: Namespace, on connection: ServerConnection) throws -> Int {
        try refuseIfAltered()
        let target = ServerLayout(layout, in: namespace)
        let problems: [String] = try target.tables.flatMap(unstorableRows)
        guard problems.isEmpty else { throw Refusal(rows: problems) }
        let opening: [ServerSQL] = [
            "BEGIN ISOLATION LEVEL READ COMMITTED", "SET LOCAL statement_timeout = 0",
            "SET LOCAL idle_in_transaction_session_timeout = 0",
            namespace.creationLock,
        ]
        return try connection.inTransaction(opening) {
            guard try StoreRecord.read(from: namespace, on: connection) == nil else {
                throw StoreError(.cannotOpen, "\(namespace.description(at: connection.address)) already exists")
            }
            try namespace.create(target, on: connection)
            for table in target.tables {
                do { try fill(table, in: connection) } catch let error as ServerError where error.code == "54000" {
                    throw Refusal(rows: ["\(table.source.name) has a row that is too wide: \(error.cause)"])
                }
            }
            try constrain(target, on: connection)
            let runs = try ValueArray(.data, source.runs().map { .blob(Array($0.utf8)) })
            try connection.rows("INSERT INTO \(namespace.runs) SELECT * FROM \([runs].unnested)")
            try connection.rows(
                "SELECT setval(\(text: namespace.keySequence.text), \(Parameter(max(1, try source.highestKey()))))")
            var record: StoreRecord = source.record
            (record.epoch, record.isIndexed) = (1, true)
            try record.write(target, on: connection)
            let count: Int = try compare(with: ServerSnapshot(of: namespace, on: connection))
            if count > 0 { try connection.rows("ANALYZE \(target.tables.map(\.name).joined())") }
            return count
        }
    }

    private func refuseIfAltered() throws {
        let differences: [String] = try source.differences()
        guard !differences.isEmpty else { return }
        throw StoreError(
            .storeWasAltered,
            "\(source.place) was not copied, because its tables were altered by hand: \(differences.joined(separator: "; "))"
        )
    }

    private func report(_ verb: String, _ table: Table) {
        let offset: Int = layout.tables.firstIndex { $0.name == table.name } ?? 0
        progress?(
            MigratorProgress(activity: "\(verb) \(table.name)", completedSteps: offset, totalSteps: layout.tables.count)
        )
    }

    private func describe(_ row: [SQLValue?], of table: Table, _ column: Column, _ explanation: String) -> String {
        "\(table.name).\(column.name) \(explanation), in the row with \(table.columns[0].name) \(row[0]?.integer ?? 0)"
    }

    private func unstorableRows(of table: ServerTable) throws -> [String] {
        report("Checking", table.source)
        let (columns, next): ([ServerColumn], StoreSnapshot.RowCursor) = (
            table.writtenColumns, try source.rows(of: table.source)
        )
        let (places, bounded): ([String: Int], Bool) = (
            columns.map(\.source.name).places, !table.boundedColumns.isEmpty
        )
        var problems: [String] = []
        while let row = try next() {
            for (value, column) in zip(row, columns) {
                guard let explanation = problem(with: value, in: column) else { continue }
                problems.append(describe(row, of: table.source, column.source, explanation))
            }
            if bounded, let index = table.overflowedIndex({ places[$0].flatMap { row[$0] } }) {
                let name: String =
                    table.source.foldedKeys.first { $0.column == index.columns[0] }?.value ?? index.columns[0]
                problems.append(describe(row, of: table.source, table[name].source, ServerTable.overflowExplanation))
            }
        }
        return problems
    }

    private func problem(with value: SQLValue?, in column: ServerColumn) -> String? {
        guard let value else { return "cannot be read" }
        if value == .null { return nil }
        do { _ = try Parameter(value, as: column.type) } catch { return error.explanation }
        if column.type == .json {
            return value.text.flatMap { try? JSON(parsing: $0) } == nil ? "is not valid JSON" : nil
        }
        // The server would take these, and give back something else.
        guard [.float, .uuid, .decimal].contains(column.type), let type = column.attribute?.property.type else {
            return nil
        }
        return layout.index.typeProblem(with: value, as: type)?.explanation
    }

    private func fill(_ table: ServerTable, in connection: ServerConnection) throws {
        report("Copying", table.source)
        let (columns, next): ([ServerColumn], StoreSnapshot.RowCursor) = (
            table.writtenColumns, try source.rows(of: table.source)
        )
        var isDone: Bool = false
        while !isDone {
            var arrays: [ValueArray] = columns.map { ValueArray($0.type) }
            while !arrays.isFull, !isDone {
                guard let row = try next() else {
                    isDone = true
                    break
                }
                for offset in row.indices { try arrays[offset].append(row[offset] ?? .null) }
            }
            if arrays[0].count > 0 { try connection.rows(table.insertion(of: arrays, into: columns)) }
        }
    }

    /// Another program may have left duplicates, or links to nothing, which SQLite did not see.
    private func constrain(_ target: ServerLayout, on connection: ServerConnection) throws {
        var problems: [String] = []
        for (table, part) in target.parts {
            report("Indexing", table.source)
            guard let failure = try connection.attempt(table.creation(of: part)) else { continue }
            guard failure.isUniqueViolation || failure.isForeignKeyViolation,
                let query = table.rows(breaking: part, in: target)
            else { throw failure }
            let explanation: String =
                part.isUnique ? "is unique, and another row has the same value" : "points at no row"
            problems += try connection.rows("\(query) ORDER BY 1").integers().map {
                describe([.integer($0)], of: table.source, table[part.columns[0]].source, explanation)
            }
        }
        guard problems.isEmpty else { throw Refusal(rows: problems) }
    }

    private func refuseBrokenLinks(in connection: Connection) throws {
        var problems: [String] = []
        for table in layout.tables {
            for column in table.columns {
                guard let target = column.references else { continue }
                problems += try connection.rows(
                    """
                    SELECT \(name: table.columns[0].name) FROM \(name: table.name) WHERE \(name: column.name) NOTNULL \
                    AND \(name: column.name) NOT IN (SELECT \(name: Column.key) FROM \(name: target)) ORDER BY 1
                    """
                ).map { describe($0, of: table, column, "points at no row") }
            }
        }
        guard problems.isEmpty else { throw Refusal(rows: problems) }
    }

    private func fill(_ table: Table, in connection: Connection) throws {
        report("Copying", table)
        let (columns, next): ([Column], StoreSnapshot.RowCursor) = (table.writtenColumns, try source.rows(of: table))
        let sql: SQL =
            "INSERT INTO \(name: table.name) (\(columns.map { SQL.name($0.name) }.joined())) VALUES (\(columns.map { _ -> SQL in "?" }.joined()))"
        let insert: Statement = try connection.statement(sql.text)
        while let row = try next() {
            for (offset, value) in row.enumerated() {
                guard let value else {
                    throw StoreError(
                        .invalidStoredValue, describe(row, of: table, columns[offset], "is NaN or infinite"))
                }
                try insert.bind(value, at: offset)
            }
            try insert.run()
        }
    }

    /// Returns how many rows there are.
    private func compare(with copy: any StoreSnapshot) throws -> Int {
        var count: Int = 0
        for table in layout.tables {
            report("Comparing", table)
            let columns: [Column] = table.writtenColumns
            let (ours, theirs): (StoreSnapshot.RowCursor, StoreSnapshot.RowCursor) = (
                try source.rows(of: table), try copy.rows(of: table)
            )
            while true {
                let (row, other): ([SQLValue?]?, [SQLValue?]?) = (try ours(), try theirs())
                if row == nil, other == nil { break }
                count += 1
                guard let row, let other else {
                    throw StoreError(
                        .corruptStore, "the copy of \(table.name) has another number of rows, and was discarded")
                }
                // Another program may have written 5.0 for 5.
                func number(_ value: SQLValue?) -> DecimalText? { value?.text.flatMap(DecimalText.init) }
                for offset in row.indices
                where row[offset] != other[offset]
                    && !(columns[offset].holdsDecimals && number(row[offset]) == number(other[offset]))
                {
                    throw StoreError(
                        .corruptStore,
                        describe(row, of: table, columns[offset], "came out changed, so the copy was discarded"))
                }
            }
        }
        return count
    }
}
