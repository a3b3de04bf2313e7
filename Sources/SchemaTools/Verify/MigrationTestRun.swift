import SchemaCompiler
import SchemaIR
import SchemaStore

/// Runs one of a migration's `tests`: its rows go through that migration alone.
package struct MigrationTestRun {
    private let test: MigrationTest
    private let migration: Migration

    package init(_ test: MigrationTest, of file: MigrationFile) { (self.test, migration) = (test, file.migration) }

    /// Why the test fails, or nil if it passes.
    package func failure() throws -> Diagnostic? {
        let plan = MigrationPlan(MigrationStep(from: migration.from, to: migration.to, migration: migration))
        let connection: Connection = try Connection.scratchStore(of: migration.from)
        var (position, doing): (SourcePosition, String) = (test.query.position, "'given'")
        func failure(_ message: String, fix: String) -> Diagnostic {
            Diagnostic(.migrationTest, message, at: position, fix: fix)
        }
        do {
            for given in test.given {
                position = given.position
                try MigrationTestRun.run(given.text, in: connection, layout: plan.old)
            }
            try connection.normalizeDecimals(in: plan.old.tables)
            if let problem = try plan.old.invalidRows(in: connection).first {
                return failure(
                    "no store could hold these rows: \(problem)", fix: "give rows that are valid before the migration")
            }
            try connection.writing { try PlanRunner(connection, progress: nil, observer: nil).run([plan]) }
            (position, doing) = (test.query.position, "the query")
            let rows: [[SQLValue]] = try rows(of: test.query.text, in: connection, layout: plan.new)
            if rows.elementsEqual(test.expected, by: { $0.elementsEqual($1, by: MigrationTestRun.matches) }) {
                return nil
            }
            position = test.expectation
            let found: String = YAMLText.list(
                rows.prefix(10).map { YAMLText.list($0.map(MigrationTestRun.yaml)) } + (rows.count > 10 ? ["…"] : []))
            return failure("the query gives \(found)", fix: "correct the migration's SQL, or what the test expects")
        } catch let refusal as MigrationRefusal {
            return failure(
                "the migration refuses these rows: \(refusal.reason)", fix: "make the migration's SQL cope with them")
        } catch let error as StoreError where error.kind == .sqlite {
            return failure(
                "\(doing) fails: \(error.message)",
                fix: "write 'given' for the tables before the migration, and 'query' for those after")
        }
    }

    /// A store with the rows of a test that passes, before the migration.
    func givenStore() throws -> Connection {
        let (connection, layout): (Connection, StoreLayout) = (
            try Connection.scratchStore(of: migration.from), StoreLayout(migration.from)
        )
        for given in test.given { try MigrationTestRun.run(given.text, in: connection, layout: layout) }
        try connection.normalizeDecimals(in: layout.tables)
        return connection
    }

    private static func run(_ script: String, in connection: Connection, layout: StoreLayout) throws {
        for statement in statements(in: script) { _ = try connection.runRepair(statement, in: layout) }
    }

    private func rows(of query: String, in connection: Connection, layout: StoreLayout) throws -> [[SQLValue]] {
        guard ["SELECT", "WITH", "VALUES"].contains(SQLToken.all(in: query).first?.text.uppercased()) else {
            throw StoreError(.sqlite, "it is not a SELECT")
        }
        return try connection.rows(SQL(raw: DecimalRewriter.query(query, giving: [], in: layout)))
    }

    private static func statements(in script: String) -> [String] {
        SQLToken.all(in: script).split { $0.text == ";" }.map { $0.map { ($0.isSpaced ? " " : "") + $0.text }.joined() }
    }

    /// What is written in quotes is text. A plain number is also the text of a Decimal, and `true` is 1.
    private static func matches(_ value: SQLValue, _ expected: YAMLNode) -> Bool {
        let number: String? = expected.isPlain ? ["true": "1", "false": "0"][expected.text] ?? expected.text : nil
        return switch value {
        case .null: expected.isNull
        case .integer(let integer): number.flatMap { DecimalText($0) } == DecimalText(String(integer))
        case .real(let real): number.flatMap { Double($0) } == real
        case .text(let text):
            !expected.isNull && text.utf8.elementsEqual(expected.text.utf8)
                || expected.isPlain && DecimalText(expected.text)?.description == text
        case .blob: value.literal?.lowercased() == expected.text.lowercased()
        }
    }

    private static func yaml(_ value: SQLValue) -> String {
        switch value {
        case .null: "null"
        case .text(let text): YAMLText.quoted(text)
        case .real(let real): String(real)
        default: value.literal ?? ""
        }
    }
}
