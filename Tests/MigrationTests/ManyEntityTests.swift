import SchemaIR
import SchemaStore
import SchemaTestSupport
import SchemaTools
import SchemagenCSQLite
import Testing

/// SQLite parses its whole schema after each ALTER TABLE, so a step that changes many tables must not run one for each.
struct ManyEntityTests {
    private final class Trace: @unchecked Sendable {
        var statements: [String] = []

        func count(startingWith words: String) -> Int { statements.count { $0.hasPrefix(words) } }
    }

    /// The fewest for which one alteration each is too slow for SQLite.
    private static let count: Int = 51
    private static let entity: String =
        "E#: { attributes: { a: Int, b: \"String?\" }, relationships: { next: \"E+?\" } }"
    private static let added: [String] = ["a: Int", "a: Int, z: \"Int?\""]

    /// In the line, `#` is an entity's number and `+` that of the next. Each pair of edits is a text and its replacement.
    private func wide(_ edits: [String] = []) throws -> Schema {
        var line: String = Self.entity
        for offset in stride(from: 0, to: edits.count, by: 2) {
            line = line.replacing(edits[offset], with: edits[offset + 1])
        }
        let lines: [String] = (0..<Self.count).map {
            line.replacing("#", with: String($0)).replacing("+", with: String(($0 + 1) % Self.count))
        }
        return try schema(lines.joined(separator: "\n"))
    }

    private func store(_ edits: [String] = [], path: String? = nil, more: String = "") throws -> TestStore {
        try TestStore(
            wide(edits), path: path,
            rows: """
                INSERT INTO E0 (_id, a, b) VALUES (1, 10, 'x'), (90, 0, NULL); DELETE FROM E0 WHERE _id = 90;
                INSERT INTO E1 (_id, a) VALUES (2, 20); \(more)
                """)
    }

    @discardableResult
    private func migrate(_ store: TestStore, to schema: Schema) throws -> Trace {
        let trace = Trace()
        store.connection.trace = { trace.statements.append($0) }
        defer { store.connection.trace = nil }
        var migrator = Migrator(store.connection, to: SchemaHistory(schema))
        migrator.allowsDestructive = true
        var last: MigratorProgress?
        migrator.progress = { last = $0 }
        try migrator.migrate()
        #expect(last?.completedSteps == last?.totalSteps)
        return trace
    }

    @Test(arguments: [
        ["a: Int", "a: Int, z: { type: String, default: \"it's, (so)\" }, y: { type: \"Int?\", unique: true }"],
        ["next:", "previous: \"E#?\", all: [E+], next:"],
        [
            "a: Int", "A: { type: Int, renamedFrom: a }", "b: \"String?\"",
            "table: { type: \"String?\", renamedFrom: b }",
        ],
        ["E#: {", "F#: { renamedFrom: E#,", "E+", "F+"],
        ["E#: {", "e#: { renamedFrom: E#,", "E+", "e+", "a: Int", "a: \"Int?\""],
        [", b: \"String?\"", ""],
    ])
    func theStoreEndsAsAlterTableWouldLeaveIt(edits: [String]) throws {
        let (edited, altered) = try (store(), store())
        let new = try wide(edits)
        #expect(try migrate(edited, to: new).count(startingWith: "ALTER") == 0)

        try altered.connection.prepareToMigrate()
        try altered.connection.executeScript(
            "BEGIN; \(MigrationPlan(MigrationStep(from: wide(), to: new)).script) COMMIT")
        let tables = StoreLayout(new).tables.prefix(2).map { "SELECT * FROM \"\($0.name)\"" }
        let queries = ["SELECT name, tbl_name, sql FROM sqlite_schema", "SELECT * FROM sqlite_sequence"] + tables
        for query in queries { #expect(try edited.rows(query).sorted() == altered.rows(query).sorted()) }
        #expect(try edited.rows("PRAGMA integrity_check") == ["ok"])
    }

    @Test func anOptionalAttributeTouchesNoTable() throws {
        let trace = try migrate(store(), to: wide(Self.added))
        #expect(trace.count(startingWith: "ALTER") == 0)
        #expect(!trace.statements.contains { $0.contains("\"E0\"") })
    }

    @Test func aJoinTableTakesAColumnBeforeItsPrimaryKey() throws {
        let store = try store(["\"E+?\"", "[E+]"], more: "INSERT INTO \"E0.next\" VALUES (1, 2)")
        let trace = try migrate(store, to: wide(["\"E+?\"", "{ to: [E+], ordered: true }"]))
        #expect(trace.count(startingWith: "ALTER") == 0)
        #expect(try store.rows("SELECT source, target, source_position IS NULL FROM \"E0.next\"") == ["1|2|1"])
    }

    @Test func whatTheUsersObjectsNameIsRenamedBySQLite() throws {
        let store = try store(
            more: """
                CREATE TABLE log (entry, owner REFERENCES e3); CREATE INDEX mine ON E0 (lower(b));
                CREATE VIEW numbers AS SELECT a FROM [E1];
                CREATE TRIGGER audit AFTER INSERT ON E2 BEGIN INSERT INTO log (entry) VALUES (new.a); END
                """)
        let new = try wide([
            "E#: {", "F#: { renamedFrom: E#,", "E+", "F+", "a: Int", "z: { type: Int, renamedFrom: a }",
        ])
        // Four tables, and a column of each.
        #expect(try migrate(store, to: new).count(startingWith: "ALTER") == 8)
        try store.connection.executeScript("INSERT INTO F2 (z) VALUES (7)")
        #expect(try store.rows("SELECT entry FROM log") == ["7"] && store.rows("SELECT * FROM numbers") == ["20"])
        #expect(try store.rows("SELECT tbl_name FROM sqlite_schema WHERE name = 'mine'") == ["F0"])
        #expect(try store.rows("SELECT \"table\" FROM pragma_foreign_key_list('log')") == ["F3"])
    }

    /// Apple's builds start so.
    @Test(arguments: [0, 1] as [Int32]) func aConnectionIsAsDefensiveAfterwardsAsBefore(isDefensive: Int32) throws {
        let store = try store()
        schemagen_set_option(store.connection.handle, SQLITE_DBCONFIG_DEFENSIVE, isDefensive)
        #expect(try migrate(store, to: wide(Self.added)).count(startingWith: "ALTER") == 0)
        let write = "UPDATE sqlite_schema SET sql = sql"
        #expect(throws: StoreError.self) { try store.connection.executeScript(write) }
        let isWritable = (try? store.connection.executeScript("PRAGMA writable_schema = ON; " + write)) != nil
        #expect(isWritable == (isDefensive == 0))
    }

    @Test func aSQLiteThatKeepsItsSchemaReadOnlyAltersEachTable() throws {
        let store = try store()
        sqlite3_set_authorizer(
            store.connection.handle,
            { _, action, name, _, _, _ in
                action == SQLITE_PRAGMA && name.map { String(cString: $0) } == "writable_schema"
                    ? SQLITE_IGNORE : SQLITE_OK
            }, nil)
        #expect(try migrate(store, to: wide(Self.added)).count(startingWith: "ALTER") == Self.count)
        #expect(try store.rows("SELECT a, z IS NULL FROM E0") == ["10|1"])
    }

    @Test func aRefusalTakesTheEditsBack() throws {
        let store = try store(more: "INSERT INTO E1 (_id, a) VALUES (3, 20)")
        let refusal = try store.refusal(to: wide(["a: Int", "a: { type: Int, unique: true }, z: \"Int?\""]))
        #expect(refusal.entity == "E1")
        #expect(throws: StoreError.self) { try store.rows("SELECT z FROM E0") }
    }

    @Test func anotherConnectionSeesTheNewColumns() throws {
        let folder = try TemporaryFolder()
        let path = folder.path("store")
        defer { withExtendedLifetime(folder) {} }
        let (store, other) = try (store(path: path), TestStore(at: path))
        #expect(try other.connection.rows("SELECT * FROM E0").map(\.count) == [4])
        try migrate(store, to: wide(Self.added))
        #expect(try other.connection.rows("SELECT * FROM E0").map(\.count) == [5])
    }
}
