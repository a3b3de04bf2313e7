import SchemaIR
import SchemaStore
import Testing

/// Stores that do not stand where a migration was recorded.
struct RouteTests {
    private func person(_ attributes: String, types: String = "") throws -> Schema {
        try schema("Person: { attributes: { \(attributes) } }", types: types)
    }

    /// Adds `initial`, from `name`, and drops `fax`.
    private func initials() throws -> Migration {
        try Migration(
            name: "initials", from: person("name: String, fax: 'String?'"),
            to: person("name: String, initial: 'String?'"),
            allowed: ["attribute-removed:Person.fax"],
            values: ["Person.initial": "substr(name, 1, 1) || coalesce(fax, '')"])
    }

    @Test func aStoreThatIsBehindIsGivenWhatTheStepReads() throws {
        let store = try TestStore(person("name: String"), rows: "INSERT INTO Person (name) VALUES ('Ada')")
        try store.migrate(to: initials().to, through: [initials()])
        #expect(try store.rows("SELECT name, initial FROM Person") == ["Ada|A"])
    }

    @Test func aStoreThatWasOnlyEverMigratedAutomaticallyArrives() throws {
        let store = try TestStore(person("n: String"), rows: "INSERT INTO Person (n) VALUES ('Ada')")
        try store.migrate(to: person("name: { type: String, renamedFrom: n }"))
        try store.migrate(to: person("name: String, fax: { type: 'String?', default: '1' }"))
        try store.migrate(to: initials().to, through: [initials()])
        #expect(try store.rows("SELECT name, initial FROM Person") == ["Ada|A1"])
    }

    @Test func aStoreThatHasSomeOfAStepsAdditionsKeepsTheirValues() throws {
        let store = try TestStore(
            person("name: String, initial: 'String?'"),
            rows: "INSERT INTO Person (name, initial) VALUES ('Ada', 'mine'), ('Bo', NULL)")
        try store.migrate(to: initials().to, through: [initials()])
        #expect(try store.rows("SELECT initial FROM Person") == ["mine", "B"])
    }

    @Test func aStoreThatIsAheadKeepsItsRenamesAndExtras() throws {
        let later = "title: { type: 'String?', renamedFrom: name }, age: Int"
        let store = try TestStore(person(later), rows: "INSERT INTO Person (title, age) VALUES ('Ada', 36), (NULL, 1)")
        try store.migrate(to: person(later + ", initial: 'String?'"), through: [initials()])
        #expect(try store.rows("SELECT title, age, initial FROM Person") == ["Ada|36|A", "NULL|1|NULL"])
    }

    @Test func aStepNeverDropsWhatItsAuthorDidNotSee() throws {
        let store = try TestStore(
            person("name: String, age: Int"), rows: "INSERT INTO Person (name, age) VALUES ('Ada', 36)")
        #expect(try store.refusal(to: initials().to, through: [initials()]).changes == ["attribute-removed:Person.age"])
    }

    @Test func aLaterRepairMeetsAConstraintThatWasReleasedWithoutOne() throws {
        let strict = try person("name: { type: String, unique: true, minLength: 2 }")
        let store = try TestStore(
            person("name: 'String?'"), rows: "INSERT INTO Person (name) VALUES ('A'), ('A'), (NULL)")
        #expect(try store.refusal(to: strict).cause == .rows)
        let repair = Migration(
            name: "m", from: strict, to: strict, repairs: ["UPDATE Person SET name = coalesce(name, '?') || _id"])
        try store.migrate(to: strict, through: [repair])
        #expect(try store.rows("SELECT name FROM Person ORDER BY _id") == ["A1", "A2", "?3"])
    }

    @Test func aRefusalInALaterStepUndoesTheEarlierOnes() throws {
        let store = try TestStore(person("name: String"), rows: "INSERT INTO Person (name) VALUES ('Ada'), ('Al')")
        let current = try person("name: String, initial: { type: 'String?', unique: true }")
        #expect(try store.refusal(to: current, through: [initials()]).rows == [1, 2])
    }

    @Test func aNewStoreIsStampedWithEveryMigrationAndAnOlderAppRefusesIt() throws {
        let store = try TestStore(initials().to, migrations: [initials()])
        #expect(try StoreMetadata(store.connection).migrations() == ["initials"])
        #expect(try kind(opening: store, with: initials().to) == .storeIsNewer)
    }

    @Test func goingBackIsAnOrdinaryChangeUnlessTheVersionIsHigher() throws {
        #expect(
            try kind(opening: TestStore(person("name: { type: String, indexed: true }")), with: person("name: String"))
                == nil)
        let versioned = try TestStore(person("name: String", types: "version: 2"))
        #expect(try kind(opening: versioned, with: person("name: String", types: "version: 1")) == .storeIsNewer)
        #expect(
            try kind(opening: versioned, with: person("name: 'String?'", types: "version: 3"), mayMigrate: false)
                == .migrationRequired)
    }

    private func kind(opening store: TestStore, with schema: Schema, mayMigrate: Bool = true) throws -> StoreError.Kind?
    {
        let before = try store.dump()
        do {
            try Migrator(store.connection, to: SchemaHistory(schema)).run(mayMigrate: mayMigrate)
            return nil
        } catch let error as StoreError {
            #expect(try store.dump() == before)
            return error.kind
        }
    }

    @Test(arguments: [0, 1]) func aPropertyMovesDownFromAnEntityThatASkippedReleaseMadeAbstract(steps: Int) throws {
        let old = try schema("Pet: { attributes: { bark: 'Int?' } }\nDog: { inherits: Pet }")
        let new = try schema("Pet: { abstract: true }\nDog: { inherits: Pet, attributes: { bark: 'Int?' } }")
        #expect(
            try SchemaDiff(from: old, to: schema("Pet: { abstract: true }")).changes.contains {
                $0.id == "attribute-removed:Pet.bark" && $0.risk == .destructive
            })
        let migrations = Array(repeating: Migration(name: "m", from: new, to: new), count: steps)
        let store = try TestStore(old, rows: "INSERT INTO Pet (_id, _entity, bark) VALUES (1, 'Dog', 3), (2, 'Pet', 4)")
        #expect(try store.refusal(to: new, through: migrations).rows == [2])
        try store.connection.executeScript("DELETE FROM Pet WHERE _id = 2")
        try store.migrate(to: new, through: migrations)
        #expect(try store.rows("SELECT _entity, bark FROM Pet") == ["Dog|3"])
    }
}
