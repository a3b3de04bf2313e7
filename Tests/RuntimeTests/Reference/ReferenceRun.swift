import Foundation
import LabModels
import SchemaPostgres
import SchemaTestSupport
import UndoSupport

@_spi(V1) @testable import RuntimeSupport

struct Disagreement: Error, CustomStringConvertible {
    let description: String
}

/// One seeded run of random steps, on a context and on the reference.
final class ReferenceRun {
    private(set) var log: [String] = []
    /// How many saved objects an undo or a redo has brought back, and how many orphans saves have deleted.
    private(set) var (restoredCount, orphanCount) = (0, 0)
    private let store: TestStore
    private let access = WebAccess.byName
    private var container: ModelContainer
    private var context: ModelContext
    private var random: SeededGenerator
    private var reference = Reference()
    private var saved = Reference()
    /// Set while undo is on.
    private var history: ReferenceHistory?
    private var ids: [Int: PersistentID] = [:]
    /// Some of the objects that are gone, in which an undo has to bring back their rows.
    private var departed: [Int: any WebObject] = [:]
    private var held: [Int: any WebObject] = [:]
    private var copies: [(value: ListValue, relation: Reference.Relation, owner: Int, members: [Int])] = []
    private var results: Results<Thing>
    /// Only after such a delete may another be refused as ambiguous.
    private var hasDeletedByPosition = false
    private var nextSerial = 0
    /// Reading everything loads everything. So most runs read through a query after each step, which loads no
    /// relationship, and read all the objects only now and then.
    private let readChance: Int
    /// Steps spread over every relationship leave lists short. So some runs keep to one ordered list.
    private let focus: Reference.Relation?

    init(seed: Int, on kind: StoreKind) throws {
        random = SeededGenerator(seed: seed)
        readChance = [100, 20, 4, 1][seed % 4]
        focus = seed % 3 == 2 ? random.pick(Reference.relations.filter { $0.shape == .ordered }) : nil
        store = try TestStore(WebSchema.self, on: kind)
        container = try store.container()
        context = ModelContext(container)
        results = context.results(Thing.order(by: \.weight, .descending))
    }

    func step() throws {
        switch history == nil ? 100 : random.number(in: 1...100) {
        case ...9: try move(isUndo: true)
        case ...15: try move(isUndo: false)
        case ...40:
            log.append("group")
            history?.endStep(at: reference)
            try context.undoGroup { try act(random.number(in: -19...81)) }
            history?.endStep(at: reference)
        default: try act(random.number(in: -19...100))
        }
        try compareQuery()
        guard random.chance(readChance) else { return }
        try compareAll()
        guard let history else { return }
        try agree(
            [context.canUndo, context.canRedo], [history.canUndo(reference), history.canRedo(reference)],
            "canUndo and canRedo")
    }

    func startUndo() throws {
        try save()
        rollback()
        log.append("turn on undo")
        (context.isUndoEnabled, history) = (true, ReferenceHistory(reference))
    }

    /// Returns how many steps there were.
    func undoEverything() throws -> Int {
        var count = 0
        while history?.canUndo(reference) == true {
            try move(isUndo: true)
            count += 1
            if random.chance(30), reference.saved(over: saved) != nil { try save() }
            if random.chance(readChance) { try compareAll() }
        }
        try agree(context.canUndo, false, "canUndo at the end")
        try save()
        return count
    }

    /// Every row and pair with its keys. Positions are left out, since only their order counts.
    func storedRows() throws -> [[[SQLValue?]]] {
        let contents = try store.contents()
        return WebSchema._definition.mapping().layout.tables.map { table in
            let isKept = table.writtenColumns.map { !$0.name.hasSuffix("position") }
            return contents[table.name]!.map { zip($0, isKept).filter(\.1).map(\.0) }
        }
    }

    private func move(isUndo: Bool) throws {
        log.append(isUndo ? "undo" : "redo")
        try isUndo ? context.undo() : context.redo()
        let before = reference
        reference = history!.move(isUndo: isUndo, from: reference, stored: saved)
        for serial in reference.objects.keys where before.objects[serial] == nil {
            if saved.objects[serial] == nil, ids[serial] != nil { restoredCount += 1 }
            guard let former = departed.removeValue(forKey: serial) else { continue }
            try agree(try object(serial) === former, true, "whether \(serial) is the same object")
        }
        releaseDeleted()
    }

    private func releaseDeleted() {
        for (serial, object) in held where reference.objects[serial] == nil {
            held[serial] = nil
            if history != nil, serial % 2 == 0 { departed[serial] = object }
        }
    }

    private func act(_ number: Int) throws {
        switch number {
        case ...(-14): try takeCopy()
        case ...(-6): try useCopy()
        case ...0: try workByPosition()
        case ...12: try insert()
        case ...43: try link()
        case ...51: try unlink()
        case ...57: try replace()
        case ...68: try reorder()
        case ...76: try edit()
        case ...81: try delete()
        case ...91: try save()
        case ...93: rollback()
        case ...95: if history == nil { try reopen() }
        case ...97:
            log.append("let go and sweep")
            held = held.filter { $0.key % 3 == log.count % 3 }
            Loader(graph: context.graph).sweep(keepingCaches: random.chance(50))
        case ...98:
            log.append("refresh")
            try context.refresh()
        default:
            // Another writer, whose change no step can see, makes this context read its links again.
            log.append("another writer")
            try store.simulateForeignSave()
        }
    }

    func finish() throws {
        for copy in copies {
            try agree(copy.value.read(), copy.members, "the copy of \(copy.owner).\(copy.relation.name)")
        }
        try compareAll()
        try save()
        try reopen()
        try compareAll()
        try agree(container.checkIntegrity(), [], "integrity")
    }

    private func agree<Value: Equatable>(_ actual: Value, _ expected: Value, _ what: @autoclosure () -> String) throws {
        if actual != expected { throw Disagreement(description: "\(what()) is \(actual), not \(expected)") }
    }

    private func object(_ serial: Int) throws -> any WebObject {
        if let object = held[serial] { return object }
        let found: (any WebObject)? =
            reference.objects[serial]?.kind == .pin
            ? try context.first(Pin.where { $0.serial == serial })
            : try context.first(Thing.where { $0.serial == serial })
        guard let found else { throw Disagreement(description: "\(serial) is missing") }
        held[serial] = found
        return found
    }

    private func pick(_ kinds: [Reference.Kind]) -> Int? {
        let serials = reference.serials(of: kinds)
        return serials.isEmpty ? nil : random.pick(serials)
    }

    private func pickRelationship(where isFit: (Reference.Relation) -> Bool) -> (Reference.Relation, owner: Int)? {
        if let focus, random.chance(90), let owner = reference.serials(of: focus.owners).first { return (focus, owner) }
        let relation = random.pick(Reference.relations.filter(isFit))
        return pick(relation.owners).map { (relation, $0) }
    }

    private func insert() throws {
        guard reference.objects.count < 12 else { return try delete() }
        let (kind, serial) = (random.pick(Reference.Kind.allCases), nextSerial)
        var links: [(String, Int)] = []
        let made: any WebObject
        switch kind {
        case .crate: made = Crate(serial: serial)
        case .ball: made = Ball(serial: serial)
        case .pin: made = Pin(serial: serial)
        case .part:
            guard let whole = pick([.crate]), let anchor = pick([.pin]) else { return }
            links = [("whole", whole), ("anchor", anchor)]
            made = try Part(serial: serial, whole: object(whole) as! Crate, anchor: object(anchor) as! Pin)
        }
        log.append("insert \(kind) \(serial) \(links)")
        nextSerial += 1
        reference.objects[serial] = Reference.Object(kind: kind)
        for (name, target) in links { reference.link(serial, Reference.byName[name]!, target) }
        held[serial] = made
        // Sometimes it brings another with it, linked while both were in no context.
        let relation = random.pick(Reference.relations)
        if kind != .part, relation.owners.contains(kind), relation.targets.contains(.ball) || relation.targets == [.pin]
        {
            let other: any WebObject = relation.targets == [.pin] ? Pin(serial: nextSerial) : Ball(serial: nextSerial)
            log.append("  with \(relation.name) \(nextSerial)")
            reference.objects[nextSerial] = Reference.Object(kind: other is Pin ? .pin : .ball)
            reference.link(serial, relation, nextSerial)
            access[relation.name]!.link(made, other)
            nextSerial += 1
        }
        context.insert(made)
    }

    private func link() throws {
        guard let (relation, owner) = pickRelationship(where: { _ in true }), let target = pick(relation.targets)
        else { return }
        log.append("link \(owner).\(relation.name) \(target)")
        try access[relation.name]!.link(object(owner), object(target))
        reference.link(owner, relation, target)
    }

    private func unlink() throws {
        let relation = random.pick(Reference.relations)
        guard let owner = pick(relation.owners), let unlink = access[relation.name]!.unlink else { return }
        // Sometimes it is no member.
        let members = reference[owner, relation.name]
        guard
            let target = members.isEmpty || (!relation.isToOne && random.chance(20))
                ? pick(relation.targets) : random.pick(members)
        else { return }
        log.append("unlink \(owner).\(relation.name) \(target)")
        try unlink(object(owner), object(relation.isToOne ? owner : target))
        reference.unlink(owner, relation, target)
    }

    private func replace() throws {
        guard let (relation, owner) = pickRelationship(where: { !$0.isToOne }) else { return }
        let list = access[relation.name]!
        let members = reference[owner, relation.name]
        var wanted: [Int]
        if random.chance(20) {
            let weight = random.number(in: 0...3)
            log.append("remove those of weight \(weight) from \(owner).\(relation.name)")
            try list.removeWeighing?(object(owner), weight)
            wanted = members.filter { reference.objects[$0]?.weight != weight }
        } else {
            // Some members stay, and an object may be named twice.
            wanted = members.filter { _ in random.chance(70) }
            for _ in 0..<random.number(in: 0...3) {
                guard let target = pick(relation.targets) else { break }
                wanted.insert(target, at: random.number(in: 0...wanted.count))
            }
            log.append("replace \(owner).\(relation.name) with \(wanted)")
            try list.replace?(object(owner), wanted.map(object))
        }
        reference.replace(owner, relation, with: wanted)
    }

    private func reorder() throws {
        guard let (relation, owner) = pickRelationship(where: { $0.shape == .ordered }),
            let target = pick(relation.targets)
        else { return }
        let list = access[relation.name]!
        let count = reference[owner, relation.name].count
        try agree(list.count(object(owner)), count, "the count before a move")
        if random.chance(count > 1 ? 65 : 10) {
            let change = Reordering(count: count, using: &random)
            log.append("\(change) in \(owner).\(relation.name)")
            try list.reorder?(object(owner), change)
            let members = change.applied(to: reference[owner, relation.name]) { reference.objects[$0]!.weight }
            reference[owner, relation.name] = members
        } else {
            let position = random.number(in: 0...count)
            log.append("put \(target) in \(owner).\(relation.name) at \(position)")
            try list.insert?(object(owner), object(target), position)
            reference.link(owner, relation, target)
            var members = reference[owner, relation.name].filter { $0 != target }
            members.insert(target, at: min(position, members.count))
            reference[owner, relation.name] = members
        }
    }

    /// The copy is not read yet, so it has to keep its members through whatever comes next.
    private func takeCopy() throws {
        guard let (relation, owner) = pickRelationship(where: { !$0.isToOne }) else { return }
        log.append("copy \(owner).\(relation.name)")
        if copies.count == 4 { copies.removeFirst() }
        copies.append(
            (try access[relation.name]!.copy!(object(owner)), relation, owner, reference.shown(owner, relation)))
    }

    private func useCopy() throws {
        guard !copies.isEmpty else { return try takeCopy() }
        let offset = random.number(in: 0...copies.count - 1)
        var copy = copies[offset]
        let name = "the copy of \(copy.owner).\(copy.relation.name)"
        switch random.number(in: 1...10) {
        case ...3:
            log.append("read \(name)")
            try agree(copy.value.read(), copy.members, name)
        case ...6:
            guard let target = pick(copy.relation.targets) else { return }
            let isAppended = random.chance(60)
            log.append("\(isAppended ? "append" : "remove") \(target) in \(name)")
            copy.value = try (isAppended ? copy.value.appending : copy.value.removing)(object(target))
            if !isAppended { copy.members.removeAll { $0 == target } }
            if isAppended, !copy.members.contains(target) { copy.members.append(target) }
            // Sometimes the first copy lives on beside the changed one.
            if random.chance(50) { copies[offset] = copy } else { copies.append(copy) }
        default:
            guard let owner = random.chance(75) ? copy.owner : pick(copy.relation.owners),
                (copy.members + [owner]).allSatisfy({ reference.objects[$0] != nil })
            else { return }
            log.append("assign \(name) to \(owner)")
            try copy.value.assign(object(owner))
            reference.replace(owner, copy.relation, with: copy.members)
            if copy.relation.shape != .ordered { copies.remove(at: offset) }
        }
    }

    /// Counts a list, and then edits and deletes members by the positions that they had.
    private func workByPosition() throws {
        let choice = random.chance(25) ? nil : pickRelationship(where: { !$0.isToOne })
        let list = choice.map { access[$0.0.name]! }
        let owner = try choice.map { try object($0.owner) }
        let shown = choice.map { reference.shown($0.owner, $0.0) } ?? thingsByWeight
        let offsets = shown.indices.shuffled(using: &random).filter { _ in random.chance(50) }
        log.append("work on \(choice.map { "\($0.owner).\($0.0.name)" } ?? "results") at \(offsets)")
        try agree(list?.count(owner!) ?? results.count, shown.count, "the count")
        if random.chance(30) { try edit() }
        let mayRefuse = hasDeletedByPosition
        for offset in offsets {
            let member = list?.member?(owner!, offset) ?? results[offset]
            try agree(member.serial, shown[offset], "position \(offset)")
            guard random.chance(30) else {
                member.weight = random.number(in: 0...3)
                reference.objects[member.serial]?.weight = member.weight
                continue
            }
            do {
                try delete([member.serial]) { try context.delete(member) }
                hasDeletedByPosition = true
            } catch let error as PersistenceError where error.kind == .ambiguousPosition && mayRefuse {
                try agree(member.isDeleted, reference.objects[member.serial] == nil, "isDeleted after a refusal")
            }
        }
        if let (relation, serial) = choice, reference.objects[serial] != nil, random.chance(30) {
            log.append("  and remove those offsets")
            list?.removeAtOffsets?(owner!, offsets)
            for offset in offsets { reference.unlink(serial, relation, shown[offset]) }
        }
        let present = list?.read(owner!) ?? results.map(\.serial)
        guard !(owner?.isDeleted ?? false) else { return }
        try agree(present, choice.map { reference.shown($0.owner, $0.0) } ?? thingsByWeight, "the list afterwards")
    }

    private var thingsByWeight: [Int] {
        reference.serials(of: Reference.things).map { (-reference.objects[$0]!.weight, $0) }.sorted(by: <).map(\.1)
    }

    private func edit() throws {
        guard let serial = pick(Reference.Kind.allCases) else { return }
        let (weight, code) = (random.number(in: 0...3), random.chance(50) ? random.number(in: 0...9) : nil)
        log.append("edit \(serial) weight \(weight) code \(code ?? -1)")
        // Taking a code that is in use mostly gives ours away in return.
        if let code, let rival = reference.objects.filter({ $0.value.code == code }).keys.min(), random.chance(80) {
            try object(rival).code = reference.objects[serial]?.code
            reference.objects[rival]!.code = reference.objects[serial]!.code
        }
        (try object(serial).weight, try object(serial).code) = (weight, code)
        reference.objects[serial]?.weight = weight
        reference.objects[serial]?.code = code
    }

    private func delete() throws {
        guard let serial = pick(Reference.Kind.allCases) else { return }
        let weight = random.chance(15) ? random.number(in: 1...3) : nil
        let roots =
            weight.map { weight in reference.serials(of: [.ball]).filter { reference.objects[$0]?.weight == weight } }
            ?? [serial]
        try delete(roots) {
            if let weight {
                try context.delete(Ball.where { $0.weight == weight })
            } else {
                try context.delete(object(serial))
            }
        }
    }

    private func delete(_ roots: [Int], by work: () throws -> Void) throws {
        log.append("delete \(roots)")
        var isAllowed = true
        do {
            try work()
        } catch let error as PersistenceError where error.kind == .deleteDenied {
            isAllowed = false
        }
        try agree(isAllowed, reference.delete(roots), "whether the delete is allowed")
        for (serial, object) in held {
            try agree(object.isDeleted, reference.objects[serial] == nil, "\(serial).isDeleted")
        }
        releaseDeleted()
        // An undo never brings back a link that dangles.
        for pin in reference.serials(of: [.pin]) where history != nil {
            guard let ball = reference[pin, "marked"].first, reference.objects[ball] == nil else { continue }
            try (object(pin) as! Pin).marked = nil
            reference[pin, "marked"] = []
        }
    }

    private func save() throws {
        log.append("save")
        // Validating loads objects, so most saves come without it.
        let invalid = random.chance(40) ? context.invalidObjects().map(\.error) : nil
        let result = Result { try context.save() }
        let expected = reference.saved(over: saved)
        try agree((try? result.get()) != nil, expected != nil, "whether the save works (\(result))")
        if let invalid {
            try agree(invalid.isEmpty, expected != nil, "whether none is invalid (\(invalid), \(result))")
        }
        if let expected {
            orphanCount += reference.objects.count - expected.objects.count
            history?.didSave(reference, leaving: expected)
            (reference, saved, hasDeletedByPosition) = (expected, expected, false)
            releaseDeleted()
        } else if random.chance(50) {
            rollback()
        }
    }

    private func rollback() {
        log.append("rollback")
        context.rollback()
        (reference, hasDeletedByPosition) = (saved, false)
        history?.didRollBack(to: saved)
        releaseDeleted()
    }

    private func reopen() throws {
        log.append("reopen")
        container = try store.container()
        (context, reference, held) = (ModelContext(container), saved, [:])
        (copies, hasDeletedByPosition, history) = ([], false, nil)
        results = context.results(Thing.order(by: \.weight, .descending))
    }

    private func compareQuery() throws {
        let (relation, least) = (random.pick(Reference.relations), random.number(in: 0...2))
        let expected = reference.serials(of: relation.owners).filter { owner in
            reference[owner, relation.name].contains { (reference.objects[$0]?.weight ?? -1) >= least }
        }
        try agree(
            access[relation.name]!.query(context, least), expected, "the query over \(relation.name) from \(least)")
    }

    /// The reference keeps both sides of each link, so agreeing with it on every side is agreeing with each other.
    private func compareAll() throws {
        try agree(context.fetch(Thing.order(by: \.weight, .descending)).map(\.serial), thingsByWeight, "the things")
        try agree(results.map(\.serial), thingsByWeight, "the live list")
        try agree(context.count(Pin.all), reference.serials(of: [.pin]).count, "the number of pins")
        for (serial, expected) in reference.objects.sorted(by: { $0.key < $1.key }) {
            let object = try object(serial)
            try agree([object.weight, object.code], [expected.weight, expected.code], "the values of \(serial)")
            if let id = ids[serial] { try agree(object.persistentID, id, "the id of \(serial)") }
            ids[serial] = object.persistentID
            for relation in Reference.relations where relation.owners.contains(expected.kind) {
                let members = reference.shown(serial, relation)
                // An orphan shows its last destination.
                if relation.shape == .required, members.isEmpty { continue }
                if serial % 2 == 0 {
                    try agree(access[relation.name]!.count(object), members.count, "\(serial).\(relation.name).count")
                }
                try agree(access[relation.name]!.read(object), members, "\(serial).\(relation.name)")
            }
        }
    }
}
