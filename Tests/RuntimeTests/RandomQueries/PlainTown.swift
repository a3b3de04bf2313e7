import Foundation
import RuntimeSupport
import SchemaTestSupport

/// The Town schema's data in arrays. An object's serial number is its place here, and the order of its arrival.
struct PlainTown {
    struct Person {
        let serial: Int
        let isMinor: Bool
        var name = ""
        var nick: String?
        var label: String?
        var handle: String?
        var age: Int?
        var wage: Decimal?
        var score = 0.0
        var isActive: Bool?
        var cadence = Cadence.none
        var fallback: Cadence?
        var garden: Garden?
        var home: Int?
        var partner: Int?
        var mentor: Int?
        var friends: [Int] = []
        var idols: [Int] = []
    }

    /// Nil where one was deleted.
    var people: [Person?] = []
    var rooms: [Int?] = []

    var living: [Person] { people.compactMap { $0 } }

    subscript(serial: Int?) -> Person? { serial.flatMap { people[$0] } }
    subscript(serials: [Int]?) -> [Person] { serials?.compactMap { people[$0] } ?? [] }

    func home(of person: Person?) -> Int? { person?.home.flatMap { rooms[$0] == nil ? nil : $0 } }
    func pupils(of person: Person?) -> [Person] { living.filter { $0.mentor != nil && $0.mentor == person?.serial } }
    func residents(of house: Int?) -> [Person] { living.filter { house != nil && $0.home == house } }
}

/// Makes the same random edits to a context and to the arrays.
final class TownEditor {
    private(set) var plain = PlainTown()
    private(set) var residents: [Resident] = []
    private var houses: [House] = []
    private let context: ModelContext

    init(_ context: ModelContext) { self.context = context }

    func edit(using random: inout SeededGenerator) throws {
        let living = plain.living.map(\.serial)
        let standing = plain.rooms.indices.filter { plain.rooms[$0] != nil }
        if standing.count < 3 { return addHouse(rooms: random.number(in: 0...3)) }
        if living.count < 12 || random.chance(8) { return addResident(using: &random) }
        let (one, other, house) = (random.pick(living), random.pick(living), random.pick(standing))
        switch random.number(in: 1...100) {
        case ...15: setValues(of: one, using: &random)
        case ...35:
            let home = random.chance(15) ? nil : house
            (residents[one].home, plain.people[one]!.home) = (home.map { houses[$0] }, home)
        case ...45:
            for former in [one, other].compactMap({ plain.people[$0]?.partner }) { plain.people[former]?.partner = nil }
            (plain.people[one]!.partner, residents[one].partner) = (other, residents[other])
            plain.people[other]!.partner = one
        case ...62: (residents[one].mentor, plain.people[one]!.mentor) = (residents[other], other)
        case ...80:
            let isFriend = plain.people[one]!.friends.contains(other)
            if isFriend {
                residents[one].friends.remove(residents[other])
            } else {
                residents[one].friends.append(residents[other])
            }
            for (from, to) in [(one, other), (other, one)] {
                plain.people[from]!.friends = plain.people[from]!.friends.filter { $0 != to } + (isFriend ? [] : [to])
            }
        case ...92:
            residents[one].idols.replaceAll(with: [residents[other]])
            plain.people[one]!.idols = [other]
        case ...95: (houses[house].rooms, plain.rooms[house]) = (one % 4, one % 4)
        case ...98:
            try context.delete(residents[one])
            noteDeletion(of: [one])
        default:
            try context.delete(houses[house])
            plain.rooms[house] = nil
        }
    }

    func noteDeletion(of serials: [Int]) {
        for serial in serials { plain.people[serial] = nil }
    }

    private func addHouse(rooms: Int) {
        houses.append(House(serial: houses.count, rooms: rooms))
        context.insert(houses.last!)
        plain.rooms.append(rooms)
    }

    private func addResident(using random: inout SeededGenerator) {
        let (serial, isMinor) = (residents.count, random.chance(30))
        residents.append(isMinor ? Minor(serial: serial) : Resident(serial: serial))
        context.insert(residents[serial])
        plain.people.append(PlainTown.Person(serial: serial, isMinor: isMinor))
        setValues(of: serial, using: &random)
    }

    private func setValues(of serial: Int, using random: inout SeededGenerator) {
        var row = plain.people[serial]!
        (row.name, row.nick) = (random.text(), random.chance(30) ? nil : random.text())
        (row.age, row.wage) = (
            random.chance(25) ? nil : random.number(in: 0...4), random.chance(25) ? nil : random.wage()
        )
        (row.score, row.isActive) = (Double(random.number(in: -4...4)) / 2, random.pick([nil, true, false]))
        (row.cadence, row.fallback) = (
            random.pick(Cadence.allCases), random.chance(30) ? nil : random.pick(Cadence.allCases)
        )
        row.garden =
            random.chance(30) ? nil : Garden(area: random.number(in: 0...4), watering: random.pick(Cadence.allCases))
        (row.label, row.handle) = (random.chance(15) ? nil : random.word(), random.chance(15) ? nil : random.word())
        plain.people[serial] = row
        let model = residents[serial]
        (model.label, model.handle) = (row.label, row.handle)
        (model.name, model.nick, model.age, model.wage, model.score) = (
            row.name, row.nick, row.age, row.wage, row.score
        )
        (model.isActive, model.cadence, model.fallback, model.garden) = (
            row.isActive, row.cadence, row.fallback, row.garden
        )
    }
}

extension SeededGenerator {
    mutating func text() -> String { pick(["", "a", "A", "ab", "b", "ba", "a%", "a_b"]) }
    /// As text, these sort otherwise than as numbers.
    mutating func wage() -> Decimal { Decimal(string: pick(["-2", "-0.5", "0", "0.1", "9", "9.5", "10", "100.25"]))! }
}
