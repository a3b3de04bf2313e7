import SchemaEmit
import SchemaIR
import SchemaStore
import Testing

/// Stores that show a migration's changes without having taken it.
struct ApplicabilityTests {
    private func person(_ attributes: String, types: String = "") throws -> Schema {
        try schema(
            "P: { attributes: { \(attributes) } }\nLog: { attributes: { message: String, age: Int } }", types: types)
    }

    private func joining(last: String, set: String? = nil, repair: [String] = []) throws -> Migration {
        try Migration(
            name: "join", from: person("name: 'String?', last: '\(last)'"), to: person("name: 'String?'"),
            allowed: ["attribute-removed:P.last"], values: set.map { ["P.name": $0] } ?? [:], repairs: repair)
    }

    private func named() throws -> TestStore {
        try TestStore(person("name: 'String?'"), rows: "INSERT INTO P (name) VALUES ('Ada Byron')")
    }

    @Test(arguments: [("String", "name || ' ' || last"), ("String?", "name || coalesce(' ' || last, '')")])
    func valuesAreNotSetFromAColumnThatIsMadeUp(last: String, expression: String) throws {
        let (store, step) = try (named(), joining(last: last, set: expression))
        let earlier = Migration(name: "first", from: step.from, to: step.from)
        try store.migrate(to: step.to, through: [earlier, step])
        #expect(try store.rows("SELECT name FROM P") == ["Ada Byron"])
    }

    @Test func aStoreThatCouldBeOnEitherSideIsRefusedUntilItIsStamped() throws {
        for step in try [
            joining(last: "String?", set: "name || ' ' || last"),
            joining(last: "String", repair: ["UPDATE P SET name = name || ' ' || last"]),
        ] {
            let store = try named()
            #expect(try store.refusal(to: step.to, through: [step]).reason.contains("the store has no P.last"))
            try store.connection.executeScript(
                "UPDATE _schemagen SET value = json_insert(value, '$[#]', 'join') WHERE key = 'migrations'")
            try store.migrate(to: step.to, through: [step])
            #expect(try store.rows("SELECT name FROM P") == ["Ada Byron"])
        }
    }

    @Test func valuesAreConvertedOnce() throws {
        let step = try Migration(
            name: "m", from: person("price: Int"), to: person("price: Double"), values: ["P.price": "price / 100.0"],
            ifUnsure: .skip)
        for (start, rows) in [
            (step.to, "(5.0), (5.5)"), (step.from, "(500), (550)"), (try person("price: Int32"), "(500), (550)"),
        ] {
            let store = try TestStore(start, rows: "INSERT INTO P (price) VALUES \(rows)")
            try store.migrate(to: step.to, through: [step])
            #expect(try store.rows("SELECT price FROM P") == ["5.0", "5.5"])
        }
    }

    @Test(arguments: [("Double", "Int", "500"), ("Int", "Double", "500.0")])
    func aTypeThatCouldComeWithoutTheMigrationProvesNothing(from: String, to: String, result: String) throws {
        var step = try Migration(
            name: "m", from: person("price: \(from)"), to: person("price: \(to)"), values: ["P.price": "price * 100"])
        let store = try TestStore(step.to, rows: "INSERT INTO P (price) VALUES (5)")
        #expect(try store.refusal(to: step.to, through: [step]).wayOut.contains("ifUnsure: run"))
        step.ifUnsure = .run
        try store.migrate(to: step.to, through: [step])
        #expect(try store.rows("SELECT price FROM P") == [result])
    }

    @Test(arguments: [(Migration.UnsurePolicy.run, "ADA BYRON"), (.skip, "Ada Byron")])
    func theAuthorDecidesForAStoreOnEitherSide(choice: Migration.UnsurePolicy, result: String) throws {
        let sql = "upper(name || coalesce(last, ''))"
        for var step in try [
            joining(last: "String?", set: sql), joining(last: "String?", repair: ["UPDATE P SET name = \(sql)"]),
        ] {
            step.ifUnsure = choice
            let store = try named()
            try store.migrate(
                to: step.to, through: [Migration(json: JSON(parsing: [step].embeddedTexts[0]), after: [])])
            #expect(try store.rows("SELECT name FROM P") == [result])
        }
    }

    @Test func aStoreThatIsPlainlyOlderNeverHadTheOptionalThatAStepRemoves() throws {
        let step = try joining(last: "String?", set: "upper(name || coalesce(last, ''))")
        let (lacksAnEntity, lacksAStep) = try (
            TestStore(schema("P: { attributes: { name: 'String?' } }"), rows: "INSERT INTO P (name) VALUES ('Ada')"),
            named()
        )
        try lacksAnEntity.migrate(to: step.to, through: [step])
        #expect(try lacksAnEntity.rows("SELECT name FROM P") == ["ADA"])
        try lacksAStep.migrate(to: step.to, through: [Migration(name: "first", from: step.to, to: step.to), step])
        #expect(try lacksAStep.rows("SELECT name FROM P") == ["ADA BYRON"])
    }

    @Test(arguments: ["", ", fax: 'String?'"]) func aRenameThatOnlyAnEarlierStepRemembersIsNoRemoval(fax: String) throws
    {
        let store = try TestStore(
            schema("P: { attributes: { street: String, town: String\(fax) } }"),
            rows: "INSERT INTO P (street, town) VALUES ('1 Main St', 'Oslo')")
        func renamed(_ more: String) throws -> Schema {
            try schema(
                "Q: { renamedFrom: P, attributes: { street: String, city: { type: String, renamedFrom: town }\(more) } }"
            )
        }
        let steps = try [
            Migration(name: "first", from: renamed(fax), to: renamed(""), allowed: ["attribute-removed:Q.fax"]),
            Migration(
                name: "fold", from: schema("Q: { attributes: { street: String, city: String } }"),
                to: schema("Q: { attributes: { street: String } }"), allowed: ["attribute-removed:Q.city"],
                values: ["Q.street": "street || ', ' || city"]),
        ]
        try store.migrate(to: steps[1].to, through: steps)
        #expect(try store.rows("SELECT street FROM Q") == ["1 Main St, Oslo"])
    }

    @Test func sqlFollowsAChainOfRenamesThatTheStoreHasAlready() throws {
        let (old, new) = try (
            person("name: String, nick: String"),
            person("full: { type: String, renamedFrom: name }, name: { type: String, renamedFrom: nick }")
        )
        let store = try TestStore(new, rows: "INSERT INTO P (full, name) VALUES ('Ann Lee', 'Annie')")
        try store.migrate(
            to: new, through: [Migration(name: "m", from: old, to: old, values: ["P.name": "upper(name)"])])
        #expect(try store.rows("SELECT full, name FROM P") == ["ANN LEE|Annie"])
    }

    @Test func sqlForANameThatTheStoreHasGivenToAnotherRefuses() throws {
        let (old, new) = try (
            person("name: String, n: Int"), person("full: { type: String, renamedFrom: name }, name: 'String?', n: Int")
        )
        let store = try TestStore(new, rows: "INSERT INTO P (full, name, n) VALUES ('Ann Lee', 'Annie', 1)")
        var step = Migration(name: "m", from: old, to: old, values: ["P.name": "'x'"])
        #expect(
            try store.refusal(to: new, through: [step]).reason.contains("P.name that this store has renamed to full"))
        step.values = ["P.n": "n + 1"]
        try store.migrate(to: new, through: [step])
        #expect(try store.rows("SELECT full, name, n FROM P") == ["Ann Lee|Annie|2"])
    }

    @Test func aFieldThatTheStoreHasIsNotSetAgain() throws {
        let step = try Migration(
            name: "m", from: person("t: T", types: "structs: { T: { a: Int } }"),
            to: person("t: T", types: "structs: { T: { a: Int, c: Int } }"), values: ["P.t": "json_set(t, '$.c', 1)"])
        let store = try TestStore(step.to, rows: #"INSERT INTO P (t) VALUES ('{"a":1,"c":9}')"#)
        try store.migrate(to: step.to, through: [step])
        #expect(try store.rows("SELECT t FROM P") == [#"{"a":1,"c":9}"#])
    }

    /// A store of the branch that converted `P.age`, and a history in which the other branch's migration comes first.
    private func fork(setting values: [String: String]) throws -> (TestStore, [Migration]) {
        let (old, new) = try (person("age: Int, n: 'Int?'"), person("age: Double, n: 'Int?'"))
        let years = Migration(name: "years", from: old, to: new, values: ["P.age": "age / 12.0"])
        let store = try TestStore(
            new, migrations: [years],
            rows: "INSERT INTO P VALUES (1, 2.5, NULL); INSERT INTO Log (_id, message, age) VALUES (2, ' x', 1)")
        return (store, [Migration(name: "other", from: old, to: old, values: values), years])
    }

    @Test func aNameInsideAnotherOrOfAnotherEntityIsNotRead() throws {
        let (store, steps) = try fork(setting: [
            "Log.message": "trim(message)", "Log.age": "age + 1", "P.n": "length('age') -- age",
        ])
        try store.migrate(to: steps[1].to, through: steps)
        #expect(try store.rows("SELECT P.age, n, message, Log.age FROM P, Log") == ["2.5|3|x|2"])
    }

    @Test(arguments: [["P.n": "\"AGE\" > 100"], ["Log.age": "(SELECT max(age) FROM P)"]])
    func sqlThatReadsWhatTheOtherBranchConvertedRefuses(values: [String: String]) throws {
        let (store, steps) = try fork(setting: values)
        #expect(
            try store.refusal(to: steps[1].to, through: steps).reason
                == "the migration 'other' reads P.age, which 'years' has already converted in this store")
    }
}
