import Foundation
import LabModels
import SchemaTestSupport
import Testing
import UndoSupport

@Suite struct RivalContextTests {
    /// Two contexts edit objects that each read at some earlier time. Saves may fail, but the store must stay whole,
    /// and a context that gives up its edits and refreshes must show what the store holds.
    /// Set SCHEMAGEN_STEPS for a longer run, and SCHEMAGEN_FIRST_SEED to pick where it starts.
    @Test(arguments: StoreKind.both) func randomEditsOnStaleObjectsLeaveTheStoreWhole(on kind: StoreKind) throws {
        let steps =
            ProcessInfo.processInfo.environment["SCHEMAGEN_STEPS"].flatMap(Int.init) ?? (kind == .sqlite ? 8000 : 800)
        var saves = 0
        let first = ProcessInfo.processInfo.environment["SCHEMAGEN_FIRST_SEED"].flatMap(Int.init) ?? 0
        for seed in first..<first + steps / 200 {
            let store = try TestStore(WebSchema.self, on: kind)
            let container = try kind == .sqlite ? ModelContainer(inMemoryFor: WebSchema.self) : store.container()
            var random = SeededGenerator(seed: seed)
            let rivals = [Rival(container), Rival(container)]
            for rival in rivals where seed % 4 > 1 {
                rival.context.conflictPolicy = random.pick([.fail, .mineWins, .theirsWin])
                rival.context.isUndoEnabled = true
            }
            var log: [String] = []
            for step in 0..<200 {
                let number = random.number(in: 0...1)
                let action = try rivals[number].step(serial: step, &random)
                log.append("\(number): \(action)")
                try #require(!action.hasPrefix("unsettled"), "Seed \(seed):\n\(log.joined(separator: "\n"))")
                // A query tells a context of the other's saves, and it then reads again only what those changed.
                if seed % 2 == 1, !rivals[number].context.hasChanges {
                    let differences = try rivals[number].differences(from: Rival(container))
                    try #require(differences == [], "Seed \(seed):\n\(log.joined(separator: "\n"))")
                }
                guard action == "save" else { continue }
                saves += 1
                try #require(try container.checkIntegrity() == [], "Seed \(seed):\n\(log.joined(separator: "\n"))")
            }
            for rival in rivals {
                rival.context.rollback()
                try rival.context.refresh()
                let differences = try rival.differences(from: Rival(container))
                try #require(differences == [], "Seed \(seed):\n\(log.joined(separator: "\n"))")
            }
        }
        #expect(saves > steps / 20)
    }
}

private final class Rival {
    let context: ModelContext
    private var held: [any WebObject] = []
    private let access = WebAccess.byName

    init(_ container: ModelContainer) { context = ModelContext(container) }

    /// Does something, and says what.
    func step(serial: Int, _ random: inout SeededGenerator) throws -> String {
        let relation = random.pick(Reference.relations)
        let (owner, target) = (pick(relation.owners, &random), pick(relation.targets, &random))
        let link = "\(owner?.serial ?? -1).\(relation.name) \(target?.serial ?? -1)"
        switch random.number(in: (context.isUndoEnabled ? -14 : 1)...100) {
        case ...(-7):
            let isUndo = random.chance(65)
            do { try isUndo ? context.undo() : context.redo() } catch let error as PersistenceError {
                #expect(error.kind == .conflict, "\(error)")
                (context.isUndoEnabled, context.isUndoEnabled) = (false, true)
                return "fail to undo or redo: \(error)"
            }
            return isUndo ? "undo" : "redo"
        case ...(-2):
            guard let object = context.changedObjects.randomElement(using: &random) else { return "nothing" }
            context.rollback(object)
            #expect(object.isDeleted || !context.changedObjects.contains(object))
            return "roll back \((object as! any WebObject).serial)"
        case ...0:
            if let owner { try context.refresh(owner) }
            return "refresh \(owner?.serial ?? -1)"
        case ...6:
            let made: any WebObject = random.pick([Crate(serial: serial), Ball(serial: serial), Pin(serial: serial)])
            held.append(made)
            context.insert(made)
            return "insert \(type(of: made)) \(serial)"
        case ...45:
            if let owner, let target { access[relation.name]?.link(owner, target) }
            return "link \(link)"
        case ...55:
            if let owner, let target { access[relation.name]?.unlink?(owner, target) }
            return "unlink \(link)"
        case ...63:
            if let owner { _ = access[relation.name]?.read(owner) }
            return "read \(link)"
        case ...66:
            if let owner { access[relation.name]?.reorder?(owner, .reverse) }
            return "reverse \(link)"
        case ...68:
            if let owner { try? context.delete(owner) }
            return "delete \(owner?.serial ?? -1)"
        case ...76:
            let found: [any WebObject] = try random.chance(50) ? context.fetch(Thing.all) : context.fetch(Pin.all)
            held = held.filter { _ in random.chance(80) } + found.filter { _ in random.chance(70) }
            return "fetch"
        default: return try save(&random)
        }
    }

    private func save(_ random: inout SeededGenerator) throws -> String {
        do {
            try context.save()
            return "save"
        } catch let error as PersistenceError {
            let expected: [PersistenceError.Kind] = [.conflict, .countViolation, .deleteDenied, .linkToDeletedObject]
            #expect(expected.contains(error.kind), "\(error)")
            if error.kind == .conflict, context.conflictPolicy != .fail {
                return "unsettled by \(context.conflictPolicy): \(error)"
            }
            if error.kind == .conflict, random.chance(60) {
                try context.refresh()
                return "refresh after \(error)"
            }
            context.rollback()
            return "roll back after \(error)"
        }
    }

    private func pick(_ kinds: [Reference.Kind], _ random: inout SeededGenerator) -> (any WebObject)? {
        let fitting = held.filter { !$0.isDeleted && $0.modelContext != nil && kinds.contains(Rival.kind(of: $0)) }
        return fitting.isEmpty ? nil : random.pick(fitting)
    }

    private static func kind(of object: any WebObject) -> Reference.Kind {
        object is Crate ? .crate : object is Ball ? .ball : .pin
    }

    func differences(from other: Rival) throws -> [String] {
        let (own, others) = try (links(), other.links())
        return Set(own.keys).union(others.keys).filter { own[$0] != others[$0] }.sorted().map {
            "\($0) is \(own[$0] ?? []), not \(others[$0] ?? [])"
        }
    }

    private func links() throws -> [String: [Int]] {
        var links: [String: [Int]] = [:]
        for object in try context.fetch(Thing.all) + context.fetch(Pin.all) as [any WebObject] {
            for relation in Reference.relations where relation.owners.contains(Rival.kind(of: object)) {
                links["\(object.serial).\(relation.name)"] = access[relation.name]?.read(object)
            }
        }
        return links
    }
}
