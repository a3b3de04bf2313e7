import Foundation
import SchemaStore
import Testing

@testable import RuntimeSupport

private indirect enum Sum: Codable {
    case add(Sum, Sum)
    case number(Int)
}

private enum Stars: Int, Codable {
    case three = 3
    case one = 1
}

private struct Month: RawRepresentable, Codable {
    let rawValue: UInt8

    init?(rawValue: UInt8) {
        guard (1...12).contains(rawValue) else { return nil }
        self.rawValue = rawValue
    }
}

private enum Due: RawRepresentable, Codable {
    case during(Month)

    var rawValue: UInt8 {
        switch self {
        case .during(let month): month.rawValue
        }
    }

    init?(rawValue: UInt8) {
        guard let month = Month(rawValue: rawValue) else { return nil }
        self = .during(month)
    }
}

@Suite struct PlaceholderTests {
    private static let losses = [
        "DELETE FROM Site", "UPDATE Site SET weather = '\"hail\"'", "UPDATE Site SET _entity = 'Shed'",
        "UPDATE Site SET postcode = NULL",
    ]

    @Test(arguments: losses) func aLostOrUnreadableDestinationHasEveryAttribute(loss: String) throws {
        let store = try TestStore(MailSchema.self)
        let stored = try depot()
        let van = Van(depot: stored)
        van.stops.append(stored)
        try store.seed(van)
        let context = try store.open()
        let read = try context.one(Van.all)
        #expect(read.stops.count == 1)
        try store.tamper("PRAGMA ignore_check_constraints = ON; " + loss)
        for depot in [read.stops[0], read.depot] {
            #expect(depot.isDeleted && depot.weather == .sunny && depot.sole == .only)
            #expect(depot.route == .road(name: "", weather: .sunny) && depot.postcode.code == "none")
            #expect(depot.parcel == Parcel(grams: 0, route: depot.route, sizes: 0...0))
            #expect(depot.sign.weather == .sunny && depot.sign.speed == .slow && depot.sign.price == 0)
            #expect(depot.sign.bytes.isEmpty && depot.sign.day.timeIntervalSinceReferenceDate == 0)
            #expect(depot.zone.secondsFromGMT() == 0 && depot.locale.identifier.isEmpty)
            #expect(depot.calendar.identifier == .gregorian && depot.serial == nil && depot.serials.isEmpty)
        }
        expectFailure(.invalidStoredValue) { try context.save() }
    }

    @Test func aTypeWithoutABlankValueIsRefusedBeforeAnyStoreIsMade() throws {
        let store = try TestStore(BankSchema.self)
        expectFailure(.missingPlaceholderValue, at: "Vault.plate") { try store.container() }
        #expect(!FileManager.default.fileExists(atPath: store.path))
        let error = #expect(throws: PersistenceError.self) { try ModelContainer(inMemoryFor: BankSchema.self) }
        #expect(error?.description.contains("Conform Serial to PlaceholderProviding") == true)
    }

    @Test func aTypeThatContainsItselfFirstIsRefused() {
        let error = #expect(throws: BlankDecoder.Refusal.self) { try BlankDecoder().decode(Sum.self) }
        #expect(error?.typeName == "Sum")
    }

    @Test func aSmallTypeIsNotMadeBehindItsOwnChecks() {
        #expect(throws: BlankDecoder.Refusal.self) { try BlankDecoder().decode(Month.self) }
        #expect(throws: BlankDecoder.Refusal.self) { try BlankDecoder().decode(Due.self) }
    }

    @Test func aCGFloatIsMadeFromAnInteger() throws {
        #expect(try BlankDecoder().decode(CGPoint.self) == CGPoint(x: 0, y: 0))
        #expect(SQLValue.integer(3).scalar(as: CGFloat.self) == 3)
    }

    @Test func anEnumWhoseNumbersSkipZeroGivesItsFirstCase() throws {
        #expect(try BlankDecoder().decode(Stars.self) == .three)
    }

    private func depot() throws -> Depot {
        let sign = Sign(
            weather: .rainy, speed: .fast, price: 1, link: URL(filePath: "/a"), key: UUID(), bytes: Data([1]),
            day: Date(), size: 1)
        return Depot(
            weather: .rainy, sole: .only, route: .air, postcode: Postcode(code: "N1"),
            parcel: Parcel(grams: 1, route: .air, sizes: 1...2), sign: sign,
            zone: try #require(TimeZone(secondsFromGMT: 3600)), locale: Locale(identifier: "fr"),
            calendar: Calendar(identifier: .hebrew), serials: [])
    }
}
