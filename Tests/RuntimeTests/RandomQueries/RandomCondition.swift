import Foundation
import RuntimeSupport
import SchemaTestSupport

/// One test on a resident, written twice: as a query, and in plain Swift.
///
/// Each form takes the resident, which is nil at the end of an empty to-one, and the one that the whole query is about.
struct RandomCondition {
    typealias Person = PlainTown.Person

    let text: String
    let query: (Fields<Resident>, _ root: Fields<Resident>) -> Condition
    let plain: (Person?, _ root: Person, PlainTown) -> Bool

    static func tree(depth: Int, among models: [Resident], using random: inout SeededGenerator) -> RandomCondition {
        if depth == 0 || random.chance(15) { return leaf(among: models, using: &random) }
        let inner = tree(depth: depth - 1, among: models, using: &random)
        guard random.chance(35) else {
            return inner.wrapped(random.number(in: 0...10), count: random.number(in: 0...2))
        }
        return inner.joined(to: tree(depth: depth - 1, among: models, using: &random), isBoth: random.chance(50))
    }

    /// A narrow condition nested nearly as deep as is allowed. It keeps to relationships with few members.
    static func spine(among models: [Resident], using random: inout SeededGenerator) -> RandomCondition {
        var result = leaf(among: models, using: &random)
        // So that some are all of one kind, which is the worst case for that kind.
        let kinds = (0..<random.number(in: 1...3)).map { _ in random.number(in: -1...6) }
        var levels = 6
        while levels < 60 {
            let kind = random.pick(kinds)
            levels += [2: 3, 3: 2, 5: 2][kind] ?? 1
            result =
                kind < 0
                ? result.joined(to: leaf(among: models, using: &random), isBoth: levels % 2 == 0)
                : result.wrapped(kind, count: 0)
        }
        return result
    }

    private func joined(to other: RandomCondition, isBoth: Bool) -> RandomCondition {
        RandomCondition(text: "(\(other.text) \(isBoth ? "&&" : "||") \(text))") {
            isBoth ? other.query($0, $1) && query($0, $1) : other.query($0, $1) || query($0, $1)
        } plain: {
            isBoth ? other.plain($0, $1, $2) && plain($0, $1, $2) : other.plain($0, $1, $2) || plain($0, $1, $2)
        }
    }

    private func wrapped(_ kind: Int, count: Int) -> RandomCondition {
        func make(
            _ name: String, _ outer: @escaping (Fields<Resident>, (Fields<Resident>) -> Condition) -> Condition,
            _ truth: @escaping (Person?, PlainTown, (Person?) -> Bool) -> Bool
        ) -> RandomCondition {
            RandomCondition(text: "\(name) { \(text) }") { fields, root in
                outer(fields) { query($0, root) }
            } plain: { person, root, town in
                truth(person, town) { plain($0, root, town) }
            }
        }
        return switch kind {
        case 0: make("not", { !$1($0) }, { !$2($0) })
        case 1: make("pupils.any", { $0.pupils.any($1) }, { $1.pupils(of: $0).contains(where: $2) })
        case 2: make("idols.all", { $0.idols.all($1) }, { $1[$0?.idols].allSatisfy($2) })
        case 3:
            make(
                "idols.count > \(count)", { $0.idols.count(where: $1) > count },
                { $1[$0?.idols].count(where: $2) > count })
        case 4: make("mentor", { $1($0.mentor._fields) }, { $2($1[$0?.mentor]) })
        case 5: make("is false", { $1($0) == false }, { !$2($0) })
        case 6: make("partner", { $1($0.partner._fields) }, { $2($1[$0?.partner]) })
        case 7: make("friends.any", { $0.friends.any($1) }, { $1[$0?.friends].contains(where: $2) })
        case 8: make("pupils.all", { $0.pupils.all($1) }, { $1.pupils(of: $0).allSatisfy($2) })
        case 9:
            make(
                "home.residents.any", { $0.home.residents.any($1) },
                { $1.residents(of: $1.home(of: $0)).contains(where: $2) })
        default:
            make(
                "friends.count == \(count)", { $0.friends.count(where: $1) == count },
                { $1[$0?.friends].count(where: $2) == count })
        }
    }

    private static func leaf(among models: [Resident], using random: inout SeededGenerator) -> RandomCondition {
        let (number, text, wage) = (random.number(in: 0...4), random.text(), random.wage())
        let (maybe, serial) = (random.chance(30) ? nil : number, random.number(in: 0...models.count - 1))
        let (kind, model) = (random.number(in: 0...39), models[serial])
        let (word, other, ignored) = (random.word(), random.word(), random.differences())
        let (start, end) = (String(word.prefix(number)), String(word.suffix(number)))
        func make(_ query: @escaping (Fields<Resident>) -> Condition, _ plain: @escaping (Person?, PlainTown) -> Bool)
            -> RandomCondition
        {
            RandomCondition(
                text: "leaf \(kind) (\(number), \(maybe as Any), '\(text)', '\(word)', \(ignored), \(wage), #\(serial))"
            ) {
                fields, _ in
                query(fields)
            } plain: {
                plain($0, $2)
            }
        }
        return switch kind {
        case 0: make({ $0.age == maybe }, { row, _ in row?.age == maybe })
        case 1: make({ $0.age != maybe }, { row, _ in row?.age != maybe })
        case 2: make({ $0.age < number }, { row, _ in row?.age.map { $0 < number } ?? false })
        case 3: make({ $0.age.isIn([number, 1]) }, { row, _ in [number, 1].contains(row?.age) })
        case 4: make({ $0.wage >= wage }, { row, _ in row?.wage.map { $0 >= wage } ?? false })
        case 5: make({ $0.wage == wage }, { row, _ in row?.wage == wage })
        case 6:
            make({ $0.score.isIn(-1..<Double(number)) }, { row, _ in (-1..<Double(number)).contains(row?.score ?? 9) })
        case 7: make({ $0.name.hasPrefix(text) }, { row, _ in row?.name.hasPrefix(text) ?? false })
        case 8: make({ $0.nick.hasSuffix(text) }, { row, _ in row?.nick?.hasSuffix(text) ?? false })
        case 9:
            make(
                { $0.nick.equals(text, ignoringCase: true) }, { row, _ in row?.nick?.lowercased() == text.lowercased() }
            )
        case 10: make({ $0.name == $0.nick }, { row, _ in row?.name == row?.nick })
        // A bare Bool field stays nil where it is, so it is made a condition for whatever compares it.
        case 11: make({ $0.isActive && $0.isActive }, { row, _ in row?.isActive ?? false })
        case 12: make({ $0.cadence != .none }, { row, _ in row?.cadence != Cadence.none })
        case 13: make({ $0.fallback == nil }, { row, _ in row?.fallback == nil })
        case 14: make({ $0.fallback == $0.cadence }, { row, _ in row?.fallback == row?.cadence })
        case 15: make({ $0.garden.area > number }, { row, _ in row?.garden?.area ?? -1 > number })
        case 16: make({ $0.garden.watering == .none }, { row, _ in row?.garden?.watering == Cadence.none })
        case 17: make({ $0.home == nil }, { $1.home(of: $0) == nil })
        case 18:
            make(
                { $0.home.rooms <= number },
                { row, town in town.home(of: row).map { town.rooms[$0]! <= number } ?? false })
        case 19: make({ $0.mentor == model }, { $1[$0?.mentor]?.serial == serial })
        case 20: make({ $0.partner == $0.mentor }, { $1[$0?.partner]?.serial == $1[$0?.mentor]?.serial })
        case 21: make({ $0.friends.contains(model) }, { $1[$0?.friends].contains { $0.serial == serial } })
        case 22: make({ !$0.friends.isEmpty }, { !$1[$0?.friends].isEmpty })
        case 23: make({ $0.pupils.count == number }, { $1.pupils(of: $0).count == number })
        case 25: make({ $0.label == word }, { row, _ in row?.label == word })
        case 26: make({ $0.label.isIn([word, other]) }, { row, _ in [word, other].contains(row?.label) })
        case 27: make({ $0.label.hasPrefix(start) }, { row, _ in row?.label?.hasPrefix(start) ?? false })
        case 28:
            make(
                { $0.label.contains(end, ignoring: ignored) },
                { row, _ in
                    row?.label.map { end.isEmpty || $0.plainlyFolded(ignored).contains(end.plainlyFolded(ignored)) }
                        ?? false
                })
        case 29:
            make(
                { $0.label.hasSuffix(end, ignoring: ignored) },
                { row, _ in row?.label?.plainlyFolded(ignored).hasSuffix(end.plainlyFolded(ignored)) ?? false })
        case 30:
            make(
                { $0.handle.equals(word, ignoring: ignored) },
                { row, _ in row?.handle?.plainlyFolded(ignored) == word.plainlyFolded(ignored) })
        case 31: make({ $0.handle == word }, { row, _ in row?.handle?.plainlyFolded() == word.plainlyFolded() })
        case 32:
            make(
                { $0.handle.hasPrefix(start) },
                { row, _ in row?.handle?.plainlyFolded().hasPrefix(start.plainlyFolded()) ?? false })
        case 33:
            make(
                { $0.handle < word },
                { row, _ in row?.handle.map { $0.plainlyFolded() < word.plainlyFolded() } ?? false })
        case 34: make({ $0.label == $0.mentor.label }, { $0?.label == $1[$0?.mentor]?.label })
        case 35:
            make({ $0.handle == $0.label }, { row, _ in row?.handle?.plainlyFolded() == row?.label?.plainlyFolded() })
        case 36:
            make(
                { $0.age * 2 - $0.pupils.count > number },
                { row, town in row?.age.map { $0 * 2 - town.pupils(of: row).count > number } ?? false })
        case 37:
            make(
                { $0.wage * ($0.age ?? 3) - 1 <= wage },
                { row, _ in row?.wage.map { $0 * Decimal(row?.age ?? 3) - 1 <= wage } ?? false })
        case 38:
            make(
                { $0.idols.any { if number > 1 { $0.isActive } else { $0.age == number } } },
                { $1[$0?.idols].contains { number > 1 ? $0.isActive == true : $0.age == number } })
        case 24:
            RandomCondition(text: "age of root") {
                $0.age == $1.age
            } plain: { row, root, _ in
                row?.age == root.age
            }
        default:
            RandomCondition(text: "not root") {
                $0 != $1
            } plain: { row, root, _ in
                row?.serial != root.serial
            }
        }
    }
}
