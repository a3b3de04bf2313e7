import Foundation
import LabModels
import PostgresSupport
import PostgresTestSupport
import SchemaPostgres
import SchemaTestSupport
import Testing

/// Values come back as SQLite gives them, or are refused.
@Suite(.enabled(if: TestServer.isRunning)) struct ServerValueTests {
    private let store: TestStore

    init() throws { store = try TestStore(LabSchema.self, on: .postgres) }

    @Test func edgeValuesAreStoredAsSQLiteStoresThem() throws {
        let file = try TestStore(LabSchema.self, on: .sqlite)
        let id = UUID()
        for store in [store, file] {
            try store.seed(
                Sample(
                    text: "'\"\\u0000 e\u{301}👩‍👩‍👧", flag: true, int: .min, int8: .min, uint32: .max, double: -.infinity,
                    float: .leastNonzeroMagnitude, decimal: Decimal(string: "-1234567890123456789012345678901234567.8"),
                    interval: -0.0,
                    date: .distantPast, uuid: id, url: URL(string: "https://example.org/a%20b"), data: Data(), note: "",
                    maybe: false,
                    format: .digital,
                    address: Address(
                        street: "\\u0000", floor: .max, rent: Decimal(string: "0.10000000000000000000000000001")),
                    numbers: [0.1, -0.0, 1e-7, .greatestFiniteMagnitude, .leastNonzeroMagnitude],
                    scores: ["": .min, "bb": 1, "c": 0],
                    colour: Colour("red")),
                Sample(
                    double: .leastNonzeroMagnitude, float: 0.1, decimal: 0.0001, date: .distantFuture, uuid: id,
                    data: Data([0, 255])),
                Sample(decimal: 1e20, date: Date(timeIntervalSinceReferenceDate: 1e-9), uuid: id))
        }
        #expect(try store.contents() == file.contents())
        let context = try store.open()
        for (sample, other) in zip(try context.fetch(Sample.all), try file.open().fetch(Sample.all)) {
            (sample.text, sample.decimal, sample.date, sample.uuid, sample.data) = (
                other.text, other.decimal, other.date, other.uuid, other.data
            )
            (sample.address, sample.numbers, sample.scores, sample.float) = (
                other.address, other.numbers, other.scores, other.float
            )
        }
        #expect(!context.hasChanges)
    }

    /// The text of such statements is kept, and a few rows are sent in another form than many.
    @Test(arguments: StoreKind.servers) func repeatedLookUpsAndSmallSavesBindTheirOwnValues(on kind: StoreKind) throws {
        let stores = try [TestStore(LabSchema.self, on: kind), TestStore(LabSchema.self, on: .sqlite)]
        let ids = (0..<80).map { _ in UUID() }
        func sample(_ number: Int) -> Sample {
            let sample = Sample(text: "é\(number / 2)", int: number, uuid: ids[number], numbers: [Double(number)])
            (sample.flag, sample.decimal) = (!number.isMultiple(of: 2), Decimal(number) / 4)
            sample.date = Date(timeIntervalSinceReferenceDate: Double(number) / 7)
            sample.data = [nil, Data(), Data([0])][number % 3]
            return sample
        }
        for store in stores {
            let (context, reader) = (try store.open(), try store.open())
            var samples: [Sample] = []
            for count in [1, 1, 2, 2, 4, 4, 5, 8, 9, 1] {
                let new = (samples.count..<samples.count + count).map(sample)
                context.insert(contentsOf: new)
                try context.save()
                samples += new
                for sample in new {
                    (sample.note, sample.date) = (sample.flag ? "n\(sample.int)" : nil, sample.date + 1)
                }
                try context.save()
            }
            for sample in samples {
                let found = try [
                    reader.first(Sample.where { $0.uuid == sample.uuid }),
                    reader.first(Sample.where { $0.decimal == sample.decimal }),
                    reader.first(Sample.where { $0.date == sample.date }),
                    reader.first(Sample.where { $0.text == sample.text }.where { $0.flag == sample.flag }),
                ]
                #expect(found.map { $0?.int } == Array(repeating: sample.int, count: 4))
                #expect(try reader.first(Sample.where { $0.text == sample.text })?.int == sample.int / 2 * 2)
                #expect(
                    try reader.first(Sample.where { $0.note == sample.note })?.int == (sample.flag ? sample.int : 0))
            }
            reader.insert(Sample(int: -1))
            #expect(
                try reader.first(Sample.where { $0.int == -1 }) != nil
                    && context.first(Sample.where { $0.int == -1 }) == nil)
        }
        #expect(try stores[0].contents() == stores[1].contents())
    }

    @Test func aSaveGoesOnIfItsConnectionsReceiptHasGone() throws {
        let context = try store.open()
        for name in ["a", "b"] {
            context.insert(Topic(name: name))
            try context.save()
            try store.tamper("DELETE FROM _schemagen_receipts")
        }
        #expect(try store.open().fetch(Topic.all).map(\.name) == ["a", "b"])
    }

    @Test func datesKeepTheirValuesAndTheirOrder() throws {
        var random = SeededGenerator(seed: 1)
        let seconds: [Double] = (0..<1500).flatMap { _ in
            let value = Double.random(in: -1...1, using: &random) * pow(10, Double(random.number(in: -9...11)))
            return [value, value.nextUp]
        }
        let context = try store.open()
        context.insert(contentsOf: seconds.map { Sample(date: Date(timeIntervalSinceReferenceDate: $0)) })
        let middle = Date(timeIntervalSinceReferenceDate: seconds[20])
        try store.checkTwice(context) { context throws in
            #expect(
                try context.fetch(Sample.order(by: \.date)).map(\.date.timeIntervalSinceReferenceDate)
                    == seconds.sorted())
            #expect(
                try context.fetch(Sample.all.select { $0.date + 1 }).map(\.timeIntervalSinceReferenceDate)
                    == seconds.map { $0 + 1 })
            #expect(try context.count(Sample.where { $0.date <= middle }) == seconds.count { $0 <= seconds[20] })
            #expect(
                try context.count(Sample.where { $0.date == middle }) == 1
                    && context.count(Sample.where { $0.date.isIn([middle]) }) == 1)
            #expect(
                try context.count(Sample.where { $0.date < Date(timeIntervalSinceReferenceDate: .infinity) })
                    == seconds.count)
        }
    }

    @Test func whatTheServerCannotHoldIsRefusedByName() throws {
        let context = try store.open()
        let cases: [(PersistentObject, String)] = [
            (Sample(text: "a\0b"), "Sample.text"), (Sample(address: Address(street: "\0")), "Sample.address"),
            (Sample(date: Date(timeIntervalSinceReferenceDate: 1e13)), "Sample.date"),
            (Sample(double: .nan), "Sample.double"),
            (Topic(name: String(repeating: "x", count: 2601)), "Topic.name"),
        ]
        for (object, path) in cases {
            context.insert(object)
            expectFailure(.invalidValue, at: path) { try context.save() }
            context.rollback()
        }
        var random = SeededGenerator(seed: 1)
        context.insert(
            Topic(name: String((0..<2600).map { _ in Character(Unicode.Scalar(UInt8(random.number(in: 33...126)))) })))
        try context.save()
        #expect(
            try context.count(Topic.where { $0.name == "a\0" || $0.name.hasPrefix("\0") || $0.name.isIn(["\0"]) }) == 0)
        expectFailure(.invalidQuery) { try context.count(Topic.where { $0.name < "a\0" }) }
    }

    @Test(arguments: [
        "double = 'NaN'", "decimal = 'NaN'", "decimal = 0." + String(repeating: "3", count: 60), "date = 'infinity'",
        "int8 = 300", "format = 'scroll'",
    ])
    func aValueThatAnotherProgramWroteIsAnErrorIfNoModelHoldsIt(assignment: String) throws {
        try store.seed(Sample())
        try store.tamper("UPDATE sample SET " + assignment)
        expectFailure(.invalidStoredValue) { try store.open().fetch(Sample.all) }
        #expect(try store.container().checkIntegrity().map(\.kind) == [.invalidStoredValue])
    }

    @Test func decimalsAreComputedAsOnSQLite() throws {
        var random = SeededGenerator(seed: 2)
        let values: [(Int, Decimal)] = (0..<600).map { _ in
            let digits = (0..<random.number(in: 1...38)).map { _ in String(random.number(in: 0...9)) }.joined()
            return (
                random.number(in: 0...120),
                Decimal(string: "\(random.pick(["", "-"]))\(digits)e\(random.number(in: -30...5))")!
            )
        }
        let answers = try [store, TestStore(LabSchema.self, on: .sqlite)].map { store in
            let context = try store.open()
            context.insert(contentsOf: values.map { Sample(int: $0, decimal: $1) })
            try context.save()
            let groups = try context.fetch(
                Sample.all.group { $0.int }.select { ($0.sum { $0.decimal }, $0.average { $0.decimal }) })
            return try groups.flatMap { [$0, $1] } + context.fetch(Sample.all.select { $0.decimal * $0.decimal - 0.5 })
        }
        #expect(zip(answers[0], answers[1]).filter { $0 != $1 }.map { "\($0!) \($1!)" }.prefix(5) == [])
    }

    @Test func theServerFoldsTextAsSwiftDoes() throws {
        // The last three are scripts that gained composites after our table was made.
        let ranges: [ClosedRange<UInt32>] = [
            1...0x2000, 0xAC00...0xAC80, 0x105C0...0x105F3, 0x11380...0x113E2, 0x1611E...0x1612F,
        ]
        func matters(_ scalar: Unicode.Scalar) -> Bool {
            if scalar.properties.canonicalCombiningClass != .notReordered || scalar.properties.isCased { return true }
            if ranges.contains(where: { $0.contains(scalar.value) }) { return true }
            return scalar.value > 0xF000
                && !String(scalar).decomposedStringWithCanonicalMapping.hasSameBytes(as: String(scalar))
        }
        let scalars = (UInt32(1)...0x2FFFF).compactMap { Unicode.Scalar($0) }.filter(matters)
        var random = SeededGenerator(seed: 3)
        let marks = scalars.filter { $0.properties.canonicalCombiningClass != .notReordered }
        func text(_ pieces: [Unicode.Scalar]) -> String { String(String.UnicodeScalarView(pieces)) }
        var texts = stride(from: 0, to: scalars.count, by: 8).map { text(Array(scalars[$0...].prefix(8))) }
        texts += (0..<400).map { _ in
            text([
                random.pick(scalars), random.pick(marks), random.pick(["\u{301}", "\u{323}", "0", "7"]),
                random.pick(marks),
            ])
        }
        texts += [
            "", "가\u{11A7}", "\u{1100}\u{1161}\u{11A8}\u{10400}", "e\u{1E08F}\u{323}", "\u{105D2}\u{307}",
            "\u{11099}\u{110BA}", "a007b 1234567890 0",
        ]
        _ = try store.container()
        let (connection, array) = (try store.server!.connect(), try ValueArray(.text, texts.map(SQLValue.text)))
        for folding in [.canonical, TextFolding(ignoresCase: true), TextFolding(ignoresAccents: true), .natural] {
            let keys = try connection.rows(
                "SELECT \(store.server!.namespace.key(of: "t", foldedBy: folding)) FROM \([array].unnested) AS t")
            let wrong = texts.indices.filter { keys.value($0, 0) != .text(texts[$0].folded(folding)) }
            #expect(
                wrong.prefix(3).map { texts[$0].unicodeScalars.map { String($0.value, radix: 16) } } == [], "\(folding)"
            )
        }
    }

    @Test func aRowThatAnotherProgramInsertsHasItsKeysAtOnce() throws {
        let store = try TestStore(TownSchema.self, on: .postgres)
        let context = try store.open()
        try store.tamper("INSERT INTO Resident (_entity, serial, handle) VALUES ('Resident', 1, 'Émile')")
        context.insert(Resident(serial: 2))
        try context.save()
        #expect(
            try context.fetch(Resident.where { $0.handle == "EMILE" }).map(\.serial) == [1]
                && context.count(Resident.all) == 2)
    }

    @Test(arguments: StoreKind.all) func rawSQLMeansTheSame(on kind: StoreKind) throws {
        let store = try TestStore(LabSchema.self, on: kind)
        let sample = Sample(
            text: "it's", flag: true, int: 3, decimal: 1.5, date: Date(timeIntervalSinceReferenceDate: 0.25),
            format: .digital)
        try store.seed(sample, Sample(), ManualChapter(title: "1", manual: Manual(id: 1)))
        let container = try store.container()
        let row = try #require(
            try container.rows(
                """
                SELECT uuid, date, decimal, flag, substr(text, \(2)) AS theRest, (SELECT hashValue FROM Manual) AS hashValue FROM Sample \
                WHERE text = \(sample.text) AND uuid = \(sample.uuid) AND date = \(sample.date) AND decimal > \(Decimal(1)) AND flag = \(true) \
                AND format IN \([Format.digital]) AND \(identifier: "Int") NOT IN (\([1, 2])) AND (note = \(String?.none)) IS NULL
                """
            ).first)
        #expect(
            try row.value("uuid") == sample.uuid && row.value("date") == sample.date
                && row.value("decimal") == sample.decimal)
        #expect(try row.value("flag") == true && row.value("theRest") == "t's" && row.value("hashValue") == 7)
        for query: RawSQL in [
            "DELETE FROM Sample", "SELECT 1 FROM Sample WHERE text LIKE '%\("a")%'",
            "SELECT 1 FROM Sample ORDER BY \("text")",
        ] {
            expectFailure(.invalidQuery) { try container.rows(query) }
        }
        if kind != .sqlite {
            for query: RawSQL in [
                "WITH gone AS (DELETE FROM Sample RETURNING 1) SELECT * FROM gone", "SELECT nextval('_schemagen_keys')",
                "COMMIT", "SELECT CAST(text AS integer) FROM Sample", "SELECT (SELECT int FROM Sample)",
            ] {
                expectFailure(.invalidQuery) { try container.rows(query) }
            }
        }
        #expect(try ModelContext(container).count(Sample.all) == 2)
    }

    @Test func rawSQLNeverTakesAnEntityNamedUserForTheRole() throws {
        let store = try TestStore(LoginSchema.self, on: .postgres)
        try store.seed(User(name: "a"), User(name: "b"))
        let container = try store.container()
        expectFailure(.invalidQuery) { try container.rows("SELECT count(*) FROM User") }
        #expect(try container.rows(#"SELECT name AS user, 'user' FROM "user""#).count == 2)
    }

    @Test func aBackupIsAStoreInAFile() throws {
        let (writer, container) = (Writer(name: "W"), try store.container())
        try store.seed(Novel(title: "N", writer: writer, topics: [Topic(name: "T")]), Sample())
        try container.runOnce("seed") { _ in }
        try container.compact()
        try container.backUp(to: store.url)
        let copy = try ModelContainer(for: LabSchema.self, at: store.url, migrate: .never)
        #expect(
            try contents(ofFile: store.path) == store.contents() && copy.checkIntegrity() == []
                && !copy.runOnce("seed") { _ in })
        #expect(
            try ModelContext(copy).model(for: writer.persistentID!, as: Writer.self)?.works.first?.topics.first?.name
                == "T")
    }
}
