import Foundation
import LabModels
import RuntimeSupport
import Testing

@Suite struct ValueTests {
    let store: TestStore

    init() throws { store = try TestStore(LabSchema.self) }

    @Test func edgeValuesComeBackExactly() throws {
        let samples = [
            Sample(),
            Sample(
                text: "a\0b", flag: true, int: .min, int8: .min, int16: .min, int32: .min, int64: .min, uint8: 0,
                uint16: 0, uint32: 0,
                double: -.infinity, float: .leastNonzeroMagnitude,
                decimal: Decimal(string: "-1234567890123456789012345678901234567.8"),
                interval: 0.1, date: Date(timeIntervalSinceReferenceDate: 788_000_000.000_001),
                url: URL(string: "https://example.org/a%20b?c=d#e"),
                data: Data(), note: "", maybe: false, format: .digital,
                address: Address(
                    street: "\"\0\\", floor: .max, rent: Decimal(string: "0.10000000000000000000000000001"),
                    lines: ["", "é"]),
                numbers: [0.1, .greatestFiniteMagnitude, .leastNonzeroMagnitude], scores: ["": .min, "a.b": 0],
                colour: Colour("red")),
            Sample(
                text: "007", int: .max, int8: .max, int16: .max, int32: .max, int64: .max, uint8: .max, uint16: .max,
                uint32: .max,
                double: .greatestFiniteMagnitude, float: 0.1, decimal: 0, date: .distantPast, data: Data([0, 255]),
                note: "e\u{301}👩‍👩‍👧", maybe: true),
        ]
        let encoder = JSONEncoder()
        encoder.outputFormatting = .sortedKeys
        encoder.nonConformingFloatEncodingStrategy = .convertToString(
            positiveInfinity: "+", negativeInfinity: "-", nan: "?")
        let expected = try encoder.encode(samples.map(\.snapshot))
        let context = try store.open()
        for sample in samples { context.insert(sample) }
        try store.checkTwice(context) { context throws in
            #expect(try encoder.encode(context.fetch(Sample.all).map(\.snapshot)) == expected)
        }
        let second = try store.open().fetch(Sample.all)[1]
        #expect(second.text == "a\0b" && second.int8 == .min && second.data == Data() && second.format == .digital)
        #expect(
            try store.rows("SELECT format, decimal, typeof(date) FROM Sample WHERE flag") == [
                [.text("ebook"), .text("-1234567890123456789012345678901234567.8"), .text("real")]
            ])
    }

    @Test func defaultsAreMadeForEachObjectAndTransientsAreNotStored() throws {
        let (first, second) = (Sample(isSelected: false), Sample())
        #expect(first.uuid != second.uuid && abs(first.date.timeIntervalSinceNow) < 600 && first.scores == ["a": 1])
        #expect(!first.isSelected)
        try store.seed(first)
        let context = try store.open()
        let fetched = try context.one(Sample.all)
        #expect(fetched.isSelected)
        fetched.isSelected = false
        #expect(!fetched.isSelected && !context.hasChanges)
    }

    @Test(arguments: ["double", "decimal", "numbers", "url", "address"]) func whatCannotComeBackIsRefused(name: String)
        throws
    {
        let context = try store.open()
        let sample = Sample()
        context.insert(sample)
        try context.save()
        switch name {
        case "double": sample.double = .nan
        case "decimal": sample.decimal = .nan
        case "numbers": sample.numbers.append(.infinity)
        case "url": sample.url = URL(string: "b", relativeTo: URL(string: "https://example.org/a"))
        default: sample.address = Address(street: "")
        }
        expectFailure(.invalidValue, at: "Sample.\(name)") { try context.save() }
        context.rollback()
        #expect(
            sample.double == nil && sample.decimal == nil && sample.numbers == [] && sample.url == nil
                && sample.address == nil)
        try context.save()
    }

    @Test func boundsAndCompoundUniquesAreEnforced() throws {
        let context = try store.open()
        let writer = Writer(name: "Ann", age: 151)
        context.insert(writer)
        expectFailure(.invalidValue, at: "Writer.age", rule: "max") { try context.save() }
        writer.age = 150
        let novel = Novel(title: "", writer: writer)
        expectFailure(.invalidValue, at: "Work.title", rule: "minLength") { try context.save() }
        novel.title = "Same"
        let recording = Recording(title: "Same", writer: writer)
        expectFailure(.uniqueViolation, at: "Work.writer, title") { try context.save() }
        (novel.writer, recording.writer) = (nil, nil)
        try store.checkTwice(context) { context throws in
            #expect(try context.count(Work.where { $0.title == "Same" }) == 2)
        }
    }

    @Test func subclassesShareATableAndKeepTheirTypes() throws {
        let writer = Writer(name: "Ann")
        writer.works.append(contentsOf: [
            Novel(title: "B", year: 1990), Recording(title: "C", length: 2.5), Novel(title: "A", year: 1990, length: 7),
        ])
        let context = try store.open()
        context.insert(writer)
        try store.checkTwice(context) { context throws in
            let works = try context.one(Writer.all).works
            #expect(works.map(\.title) == ["C", "A", "B"])
            #expect((works[0] as? Recording)?.length == 2.5 && (works[1] as? Novel)?.length == 7)
            #expect(try context.fetch(Novel.where { $0.length < 50 && $0.writer.name == "Ann" }).map(\.title) == ["A"])
            #expect(try context.count(Recording.all) == 1)
        }
        #expect(notifies({ Array(writer.works) }, when: { writer.works[2].year = 2020 }))
        #expect(writer.works.map(\.title) == ["B", "C", "A"])
    }

    @Test func uniqueValuesCanChangePlacesOrPassToANewObject() throws {
        try store.seed(Topic(name: "a", rank: 1), Topic(name: "b", rank: 2), Topic(name: "c", rank: 3))
        let context = try store.open()
        let topics = try context.fetch(Topic.all)
        let id = topics[2].persistentID
        Novel(title: "N").topics.append(topics[0])
        (topics[0].name, topics[1].name) = ("b", "a")
        try context.delete(topics[2])
        let successor = Topic(name: "c", rank: 4)
        context.insert(successor)
        try store.checkTwice(context) { context throws in
            #expect(
                try context.fetch(Topic.all).map { "\($0.name)\($0.rank)\($0.works.count)" } == ["b11", "a20", "c40"])
        }
        #expect(successor.persistentID != id)
    }

    @Test(arguments: [
        "int8 = 200", "flag = 2", "format = 'scroll'", "uuid = 'x'", "decimal = '1,5'", "address = '{'",
        "numbers = '[\"a\"]'",
        "text = CAST(x'C328' AS TEXT)", "float = 0.1", "url = ''",
    ]) func aBadValueFromAnotherProgramIsATypedError(assignment: String) throws {
        try store.seed(Sample(), Sample(int: 1))
        try store.tamper("UPDATE Sample SET \(assignment) WHERE int = 1")
        let path = "Sample." + assignment.prefix { $0 != " " }
        let context = try store.open()
        expectFailure(.invalidStoredValue, at: path) { try context.fetch(Sample.all) }
        #expect(try context.fetch(Sample.where { $0.int == 0 }).count == 1)
        #expect(try store.container().checkIntegrity().map { "\($0.entity ?? "").\($0.property ?? "")" } == [path])
        try context.delete(Sample.where { $0.int == 1 })
        try store.checkTwice(context) { context throws in #expect(try context.count(Sample.all) == 1) }
    }
}
