import Foundation
import LabModels
import RuntimeSupport
import Testing

@Suite struct QueryTests {
    /// PostgreSQL holds no NUL.
    private static let control = StoreKind.usual == .sqlite ? "\0" : "\u{1}"
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    private func sampleContext() throws -> ModelContext {
        let context = try store.open()
        let rows: [(String, String?, Double?, String?)] = [
            ("100%", nil, nil, "9.5"), ("1_0", "b", 1, "10"), ("Straße", "", -2, nil),
            ("a\(Self.control)b", "B", 2.5, "-0.25"),
            ("Émile", "b", .infinity, "9.50"),
        ]
        for (number, row) in rows.enumerated() {
            context.insert(
                Sample(
                    text: row.0, flag: number % 2 == 0, int: number, double: row.2,
                    decimal: row.3.flatMap { Decimal(string: $0) },
                    date: Date(timeIntervalSince1970: Double(number)), note: row.1,
                    maybe: [nil, true, false][number % 3],
                    format: number == 1 ? .digital : .paperback,
                    address: number < 2
                        ? nil
                        : Address(
                            street: "S\(number)", floor: number == 2 ? nil : number, rent: Decimal(number * 3),
                            lines: ["x\(number)"]),
                    numbers: Array(repeating: Double(number), count: number), scores: ["k": number]))
        }
        return context
    }

    @Test func predicatesMeanWhatTheyDoInSwiftSavedOrNot() throws {
        let cases: [((Fields<Sample>) -> Condition, [Int])] = [
            ({ $0.note == "b" }, [1, 4]), ({ $0.note != "b" }, [0, 2, 3]), ({ $0.note == nil }, [0]),
            ({ $0.note != nil }, [1, 2, 3, 4]),
            ({ $0.double > 0 }, [1, 3, 4]), ({ !($0.double > 0) }, [0, 2]), ({ $0.double == .nan }, []),
            ({ $0.double != .nan }, [0, 1, 2, 3, 4]),
            ({ $0.flag }, [0, 2, 4]), ({ !$0.maybe }, [0, 2, 3]), ({ $0.maybe == false }, [2]),
            ({ $0.flag == ($0.double > 0) }, [4]),
            ({ $0.flag && $0.int > 0 || $0.format == .digital }, [1, 2, 4]), ({ $0.text < $0.note }, [1]),
            ({ $0.int.isIn([1, 3, 9]) }, [1, 3]), ({ !$0.note.isIn(["b"]) }, [0, 2, 3]), ({ $0.int.isIn([]) }, []),
            ({ $0.int.isIn(1..<3) }, [1, 2]), ({ $0.double.isIn(-2...1) }, [1, 2]), ({ $0.int.isIn(3...) }, [3, 4]),
            ({ $0.date <= Date(timeIntervalSince1970: 1) }, [0, 1]), ({ $0.decimal > 9.5 }, [1]),
            ({ $0.decimal == 9.5 }, [0, 4]),
            ({ $0.text.contains("%") }, [0]), ({ $0.text.hasPrefix("1_") }, [1]),
            ({ $0.text.hasSuffix("\(Self.control)b") }, [3]),
            ({ $0.text.hasPrefix("a\(Self.control)") }, [3]),
            ({ $0.text.hasPrefix("s") }, []), ({ $0.text.hasPrefix("é", ignoringCase: true) }, [4]),
            ({ $0.text.contains("SS", ignoringCase: true) }, [2]),
            ({ $0.note.equals("b", ignoringCase: true) }, [1, 3, 4]), ({ $0.note.hasSuffix("") }, [1, 2, 3, 4]),
            ({ $0.note.isEmpty }, [2]),
            ({ $0.address == nil }, [0, 1]), ({ $0.address.street == "S3" }, [3]),
            ({ $0.address.floor == nil }, [0, 1, 2]),
            ({ $0.address.rent > 8 }, [3, 4]), ({ $0.address.lines.contains("x2") }, [2]),
            ({ $0.numbers == [2, 2] }, [2]),
            ({ $0.numbers.count >= 3 }, [3, 4]), ({ $0.numbers.isEmpty }, [0]), ({ $0.scores["k"] == 4 }, [4]),
            ({ sample in (0..<3000).reduce(sample.int == 1) { $0 || sample.int == -$1 } }, [0, 1]),
            ({ $0.int.isIn(Array(3..<300_000)) }, [3, 4]),
        ]
        try store.checkTwice(sampleContext()) { context throws in
            for (number, (test, expected)) in cases.enumerated() {
                #expect(try context.fetch(Sample.where(test)).map(\.int) == expected, "case \(number)")
            }
        }
    }

    @Test func aTenTermPredicateCompiles() throws {
        let query = Sample.where {
            $0.int > 0 && $0.int < 9 && $0.double != nil && $0.text != "" && $0.format == .paperback
                && $0.decimal <= 100
                && ($0.flag || $0.note == "B") && !$0.text.hasPrefix("x") && $0.date < .now
        }
        #expect(try sampleContext().fetch(query).map(\.int) == [3, 4])
    }

    @Test func orderingPagingAndAggregates() throws {
        try store.checkTwice(sampleContext()) { context throws in
            func order(_ query: Query<Sample>) throws -> [Int] { try context.fetch(query).map(\.int) }
            #expect(try order(Sample.order(by: \.decimal)) == [2, 3, 0, 4, 1])
            #expect(try order(Sample.order(by: \.note, .descending).order(by: \.int, .descending)) == [4, 1, 3, 2, 0])
            #expect(try order(Sample.order(by: \.note.caseFolded)) == [0, 2, 1, 3, 4])
            #expect(try order(Sample.order(by: \.address.rent, .descending).offset(1).limit(2)) == [3, 2])
            #expect(try order(Sample.all.offset(3)) == [3, 4] && order(Sample.all.limit(0)) == [])
            #expect(try context.count(Sample.all.offset(1).limit(9)) == 4)
            #expect(try context.exists(Sample.where { $0.int == 4 }) && !context.exists(Sample.where { $0.int == 5 }))
            #expect(try context.sum(\.int, of: Sample.order(by: \.int, .descending).limit(2)) == 7)
            #expect(try context.sum(\.decimal, of: Sample.all) == Decimal(string: "28.75"))
            #expect(try context.sum(\.double, of: Sample.where { $0.int < 4 }) == 1.5)
            #expect(try context.average(\.int, of: Sample.all) == 2 && context.average(\.int8, of: Sample.all) == nil)
            #expect(try context.average(\.decimal, of: Sample.all) == Decimal(string: "7.1875"))
            #expect(try context.max(\.decimal, of: Sample.all) == 10 && context.min(\.text, of: Sample.all) == "100%")
            #expect(
                try context.max(\.date, of: Sample.all) == Date(timeIntervalSince1970: 4)
                    && context.min(\.float, of: Sample.all) == nil)
        }
        try store.seed(Sample(int: .max))
        expectFailure(.invalidQuery) { try store.open().sum(\.int, of: Sample.all) }
    }

    @Test func predicatesFollowRelationships() throws {
        let context = try store.open()
        let (ann, topic) = (Writer(name: "Ann", age: 90), Topic(name: "sea"))
        for work in [Novel(title: "A", year: 90, writer: ann), Recording(title: "B", writer: ann), Novel(title: "C")] {
            context.insert(work)
        }
        ann.works[1].topics.append(topic)
        context.insert(Writer(name: "Bo"))
        try store.checkTwice(context) { context throws in
            func titles(_ test: (Fields<Work>) -> Condition) throws -> String {
                try context.fetch(Work.where(test)).map(\.title).joined()
            }
            func names(_ test: (Fields<Writer>) -> Condition) throws -> String {
                try context.fetch(Writer.where(test)).map(\.name).joined()
            }
            let (ann, topic) = (try context.one(Writer.all), try context.one(Topic.all))
            #expect(
                try titles { $0.writer == ann } == "AB" && titles { $0.writer != ann } == "C"
                    && titles { $0.writer == nil } == "C")
            #expect(try titles { $0.writer.name != "Ann" } == "C" && titles { $0.writer.isIn([ann]) } == "AB")
            #expect(try titles { $0.topics.contains(topic) } == "A" && titles { $0.writer.works.count == 2 } == "AB")
            #expect(try titles { $0.writer == Writer(name: "Stranger") } == "")
            #expect(try names { $0.works.isEmpty } == "Bo" && names { $0.works.all { $0.year > 100 } } == "Bo")
            #expect(
                try names { writer in writer.works.any { $0.year == writer.age && $0.topics.any { $0.name == "sea" } } }
                    == "Ann")
            #expect(try context.fetch(Writer.order(by: \.works.count)).map(\.name) == ["Bo", "Ann"])
        }
    }

    @Test func upsertUpdatesOrInserts() throws {
        try store.seed(Topic(name: "sea", rank: 1), Novel(title: "A", year: 1, writer: Writer(name: "Ann")))
        let context = try store.open()
        let (sea, ann) = (try context.one(Topic.all), try context.one(Writer.all))
        #expect(try context.upsert(Topic(name: "sea", rank: 2), by: \.name) === sea)
        let sky = try context.upsert(Topic(name: "sky"), by: \.name)
        #expect(try context.upsert(Topic(name: "sky", rank: 3), by: \.name) === sky)
        let revised = Novel(title: "A", year: 2, writer: ann)
        revised.topics.append(sky)
        try context.upsert(revised, by: \.title, \.writer)
        expectFailure(.invalidQuery) { try context.upsert(Topic(name: "x"), by: \.rank) }
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Topic.all).map(\.rank) == [2, 3])
            #expect(try context.one(Writer.all).works.map { "\($0.year) \($0.topics.map(\.name))" } == ["2 [\"sky\"]"])
        }
    }

    @Test func upsertRefusesAnObjectOfAnotherContext() throws {
        try store.seed(Topic(name: "sea", rank: 1))
        let (context, other) = (try store.open(), try store.open())
        let foreign = Topic(name: "sea", rank: 2)
        other.insert(foreign)
        expectFailure(.wrongContext) { try context.upsert(foreign, by: \.name) }
        #expect(try !context.hasChanges && context.one(Topic.all).rank == 1 && foreign.modelContext === other)
    }

    @Test func rawSQLBindsValuesAndCannotWrite() throws {
        try sampleContext().save()
        let container = try store.container()
        let text = "1_0' OR 1 --"
        let rows = try container.rows(
            "SELECT int, decimal, format, note FROM Sample WHERE text = \(text) OR format = \(Format.digital)")
        #expect(rows.count == 1 && rows[0].columns == ["int", "decimal", "format", "note"])
        #expect(
            try rows[0].value("decimal") == Decimal(10) && rows[0].value("format") == Format.digital
                && rows[0].value("int") == Int8(1))
        expectFailure(.invalidQuery) { try rows[0].value("note", as: Int.self) as Any }
        expectFailure(.invalidQuery) { try container.rows("DELETE FROM Sample RETURNING int") }
        expectFailure(store.server == nil ? .sqlite : .invalidQuery) {
            try container.rows("SELECT 1; DELETE FROM Sample")
        }
        #expect(try ModelContext(container).count(Sample.all) == 5)
    }
}
