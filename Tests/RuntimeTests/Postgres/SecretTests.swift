import Foundation
import LabModels
import PostgresSupport
import PostgresTestSupport
import Testing

/// No error, trace or description holds a password or a stored value.
@Suite(.enabled(if: TestServer.isRunning)) struct SecretTests {
    private func everyForm(of value: Any) -> String {
        var dumped = ""
        dump(value, to: &dumped, maxDepth: 7)
        return "\(value) \(String(reflecting: value)) \(dumped)"
    }

    @Test(arguments: [
        "postgres://app:hunter2@/app?host=/nonexistent", "postgres://app:hun@ter2@/app?host=/nonexistent",
        "postgres://app:hun/ter2@/app?host=/nonexistent", "postgres://app:hunter2%zz@/app?host=/nonexistent",
        "postgres://app:hun?ter2@/app?host=/nonexistent", "postgres://app:hunter2@[::1",
        "postgres:///app?host=/nonexistent&password=hunter2&x",
        "host=/nonexistent password=hunter2", "host=/nonexistent password=my hunter2",
        "host=/nonexistent password='hunter2", "app:hunter2@db",
    ])
    func aConnectionThatFailsKeepsItsPassword(text: String) throws {
        let configuration = PostgresConfiguration(text, migrationURL: text)
        let error = try #require(throws: PersistenceError.self) {
            try ModelContainer(for: LabSchema.self, postgres: configuration)
        }
        #expect(error.kind == .connectionFailed)
        let shown = everyForm(of: error) + everyForm(of: configuration)
        #expect(!shown.contains("hun") && !shown.contains("ter2"), "\(shown)")
    }

    @Test func anOpenContainerKeepsItToo() throws {
        let store = try TestStore(LabSchema.self, on: .postgres)
        var configuration = store.configuration(at: TestServer.url! + "&password=hunter2")
        configuration.migrationURL = TestServer.url! + "&password=hunter2"
        #expect(!everyForm(of: try store.container(configuration)).contains("hunter2"))
    }

    @Test func theServersRefusalsLoseTheirValues() throws {
        let store = try TestStore(LabSchema.self, on: .postgres)
        try store.seed(Writer(name: "classified"), Counter(value: 1, label: "classified"))
        try store.tamper("ALTER TABLE topic ADD CHECK (rank < 5)")
        try store.tamper("CREATE UNIQUE INDEX ON counter (label)")
        try store.tamper(
            "CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE WARNING '%', NEW; RAISE '%', NEW USING ERRCODE = '42501'; END$$"
        )
        try store.tamper("CREATE TRIGGER tell BEFORE INSERT ON entry FOR EACH ROW EXECUTE FUNCTION tell()")
        let context = try store.open()
        var errors: [PersistenceError] = []
        let statements = store.sql {
            let objects = [
                Writer(name: "classified"), Topic(name: "classified", rank: 9), Counter(value: 2, label: "classified"),
                Entry(number: 1, padding: "classified"), Topic(name: "classified\0"),
                Topic(name: "classified" + String(repeating: "x", count: 3000)),
            ]
            for object in objects {
                context.insert(object)
                if let error = #expect(throws: PersistenceError.self, performing: context.save) { errors.append(error) }
                context.rollback()
            }
            let queries: [RawSQL] = [
                "SELECT name::int FROM Writer", "SELECT name::regclass::text FROM Writer",
                "SELECT name::json FROM Writer",
                "SELECT \("classified")::date", "SELECT current_setting(name) FROM Writer",
                "SELECT now() AT TIME ZONE name FROM Writer",
                "SELECT date_part(name, now()) FROM Writer", "SELECT (name || '.x')::regclass::text FROM Writer",
                "SELECT ('a.b.' || name)::regclass::text FROM Writer",
            ]
            for query in queries {
                if let error = #expect(throws: PersistenceError.self, performing: { try context.container.rows(query) })
                {
                    errors.append(error)
                }
            }
        }
        #expect(
            errors.map(\.kind).prefix(6) == [
                .uniqueViolation, .postgres, .uniqueViolation, .postgres, .invalidValue, .invalidValue,
            ])
        #expect(errors[1].description.contains("topic_rank_check"))
        for text in errors.map(everyForm) + statements { #expect(!text.contains("classified")) }
    }
}
