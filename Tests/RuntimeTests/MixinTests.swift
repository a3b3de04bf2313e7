import RuntimeSupport
import Testing

/// Mixins, ordered enums and generated text, through the code that the plugin writes for Planner.schema.yaml.
@Suite struct MixinTests {
    private let context: ModelContext

    init() throws { context = ModelContext(try ModelContainer(inMemoryFor: PlannerSchema.self)) }

    /// The attribute has another slot in each entity.
    @Test func genericCodeQueriesAndEditsAMixinsAttributes() throws {
        func revised<Model: Tracked>(_: Model.Type) throws -> [Int] {
            try context.fetch(Model.where { $0.revision > 1 && $0.labels.contains("x") }.order(by: \.revision)).map(
                \.revision)
        }
        let objects: [any Tracked] = [
            Agenda(labels: ["x"], heading: "Week"), Chore(revision: 7, labels: ["x"], action: "Sweep"),
            Errand(revision: 3, labels: ["x"], action: "Post", address: "Main"), Chore(action: "Dust"),
        ]
        for object in objects {
            context.insert(object)
            object.revision += 1
        }
        for _ in ["unsaved", "saved"] {
            #expect(try revised(Agenda.self) == [2])
            #expect(try revised(Chore.self) == [4, 8])
            #expect(try revised(Errand.self) == [4])
            try context.save()
        }
    }

    @Test func aMixinsConstraintsHoldInEachEntityByItself() throws {
        context.insert(Agenda(id: "same", heading: "Week"))
        context.insert(Chore(id: "same", action: "Sweep"))
        try context.save()
        context.insert(Errand(id: "same", action: "Post", address: "Main"))
        #expect(#expect(throws: PersistenceError.self) { try context.save() }?.kind == .uniqueViolation)
        context.rollback()
        context.insert(Agenda(revision: 0, heading: "Month"))
        #expect(#expect(throws: PersistenceError.self) { try context.save() }?.kind == .invalidValue)
    }

    @Test func eachObjectGetsTheTextOfANewUUIDAndKeepsIt() throws {
        func identity<Item: Identifiable>(of item: Item) -> Item.ID { item.id }
        let agendas = [Agenda(heading: "Week"), Agenda(heading: "Month")]
        let texts = agendas.flatMap { [identity(of: $0), $0.shareCode ?? ""] }
        #expect(Set(texts).count == 4 && texts.allSatisfy { UUID(uuidString: $0)?.uuidString == $0 })
        for agenda in agendas { context.insert(agenda) }
        try context.save()
        let kept = try context.upsert(Agenda(heading: "Year", shareCode: texts[1]), by: \.shareCode)
        #expect(kept.id == texts[0] && kept.heading == "Year")
    }

    @Test func anOrderedEnumComparesAsDeclaredEverywhere() throws {
        #expect(Haste.whenever < .soon && Haste.soon < .atOnce)
        let chores = [Haste.soon, .atOnce, .whenever].map { Chore(haste: $0, action: "") }
        let agenda = Agenda(heading: "Week", chores: chores)
        context.insert(agenda)
        for _ in ["unsaved", "saved"] {
            #expect(agenda.chores.map(\.haste) == [.atOnce, .soon, .whenever])
            #expect(try context.fetch(Chore.order(by: \.haste)).map(\.haste) == Haste.allCases)
            #expect(try context.fetch(Chore.where { $0.haste >= .soon }).map(\.haste) == [.soon, .atOnce])
            try context.save()
        }
    }
}
