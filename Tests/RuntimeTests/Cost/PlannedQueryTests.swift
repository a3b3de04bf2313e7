import Foundation
import SchemaTestSupport
import Testing

@testable import RuntimeSupport

/// Whichever way the planner takes through compound indexes, subclasses and unsaved changes, the answer is plain Swift's.
@Suite struct PlannedQueryTests {
    private typealias Clause = (name: String, query: (Fields<Message>) -> Condition, plain: (Message) -> Bool)

    private static let seeds = ProcessInfo.processInfo.environment["SCHEMAGEN_QUERY_SEEDS"].flatMap(Int.init) ?? 6

    private func clauses(_ n: Int, _ label: Label, _ member: Message) -> [Clause] {
        [
            ("mood", { $0.mood == n % 3 }, { $0.mood == n % 3 }),
            ("below", { $0.number < n }, { $0.number < n }),
            ("from", { $0.number >= n }, { $0.number >= n }),
            ("due", { $0.due != nil }, { $0.due != nil }),
            ("not due", { $0.due == nil }, { $0.due == nil }),
            ("no channel", { $0.channel == nil }, { $0.channel == nil }),
            ("no team", { $0.channel.team == nil }, { $0.channel?.team == nil }),
            ("channel", { $0.channel.name == "c\(n / 10)" }, { $0.channel?.name == "c\(n / 10)" }),
            ("channels", { $0.channel.number > n / 10 }, { $0.channel?.number ?? -1 > n / 10 }),
            ("label", { $0.labels.contains(label) }, { $0.labels.contains(label) }),
            ("labels", { !$0.labels.isEmpty }, { !$0.labels.isEmpty }),
            (
                "peer", { $0.labels.any { $0.messages.contains(member) } },
                { $0.labels.contains { $0.messages.contains(member) } }
            ),
            ("either", { $0.number < n / 9 || $0.due > n }, { $0.number < n / 9 || $0.due ?? -1 > n }),
            ("after", { $0.number > n || ($0.number == n && $0.mood > 0) }, { ($0.number, $0.mood) > (n, 0) }),
            ("before", { ($0.mood == 1 && $0.number < n) || $0.mood < 1 }, { ($0.mood, $0.number) < (1, n) }),
        ]
    }

    @Test(arguments: 0..<seeds) func answersAgreeWithPlainSwift(seed: Int) throws {
        try QueryPlanner.firstBound.withValue([2, 8, 32][seed % 3]) {
            var random = SeededGenerator(seed: seed)
            let store = try TestStore.forum(messages: 120)
            let context = try store.open()
            var messages = try context.fetch(Message.all)
            let labels = try context.fetch(Label.all)
            for _ in 0..<12 {
                let all = clauses(random.number(in: 0...120), random.pick(labels), random.pick(messages))
                let chosen = (0..<random.number(in: 0...3)).map { _ in random.pick(all) }
                let (key, isDescending) = (random.number(in: 0...3), random.chance(50))
                // The same query runs between edits, as in a loop.
                for _ in 0..<4 {
                    try compare(chosen, key, isDescending, limit: random.pick([1, 1, 3]), among: messages, in: context)
                    try edit(&messages, labels, in: context, using: &random)
                }
                if random.chance(20) { try context.save() }
            }
        }
    }

    /// The page is 39 down to 35, until two neighbours are made equal: inside it, across its end, or past it.
    @Test(arguments: [38, 35, 34, 33], [false, true])
    func aDescendingPageKeepsTiesInOrderOfArrival(raised: Int, isSaved: Bool) throws {
        let store = try TestStore.forum(messages: 40)
        let context = try store.open()
        let page = Message.order(by: \.number, .descending).limit(5)
        let byVotes = page.order(by: \.votes)
        #expect(try context.fetch(page).map(\.number) == [39, 38, 37, 36, 35])
        let messages = try context.fetch(Message.all)
        (messages[raised].number, messages[raised].votes) = (raised + 1, 1)
        if isSaved { try context.save() }
        var expected = messages
        expected.swapAt(raised, raised + 1)
        #expect(try context.fetch(page) == Array(expected.reversed().prefix(5)))
        #expect(try context.fetch(byVotes) == Array(messages.reversed().prefix(5)))
    }

    @Test func aDescendingPageOfNilsComesInOrderOfArrival() throws {
        let store = try TestStore.forum(messages: 40)
        let page = try store.open().fetch(Message.order(by: \.due, .descending).limit(6))
        #expect(page.map(\.number) == [39, 38, 37, 36, 35, 0])
    }

    private func edit(
        _ messages: inout [Message], _ labels: [Label], in context: ModelContext, using random: inout SeededGenerator
    ) throws {
        let message = random.pick([messages[0], messages[messages.count - 1], random.pick(messages)])
        switch random.number(in: 0...7) {
        case 0: message.mood = random.number(in: 0...2)
        case 1: message.number = random.number(in: 0...120)
        case 2: message.due = random.pick([nil, random.number(in: 0...120)])
        case 3: message.labels = random.pick([[], [random.pick(labels)]])
        case 4: message.channel = random.pick([nil, random.pick(messages).channel])
        case 5: try message.channel?.team.map(context.delete)
        case 6: try context.delete(message)
        default:
            messages.append(Poll(number: random.number(in: 0...120), choices: random.number(in: 0...9)))
            context.insert(messages[messages.count - 1])
        }
        messages.removeAll(where: \.isDeleted)
    }

    private func compare(
        _ clauses: [Clause], _ key: Int, _ isDescending: Bool, limit: Int, among messages: [Message],
        in context: ModelContext
    ) throws {
        func sorted<Model: Message>(_ models: [Model], by value: (Model) -> Int?) -> [Model] {
            models.sorted { left, right in
                let (first, second) = (value(left) ?? -1, value(right) ?? -1)
                return isDescending ? first > second : first < second
            }
        }
        let note: Comment = "\(clauses.map(\.name)), order \(key) \(isDescending), limit \(limit)"
        let matches = messages.filter { message in clauses.allSatisfy { $0.plain(message) } }
        let all = clauses.reduce(Message.all) { $0.where($1.query) }
        let order: SortDirection = isDescending ? .descending : .ascending
        let (query, expected): (Query<Message>, [Message]) =
            switch key {
            case 0: (all, matches)
            case 1: (all.order(by: \.number, order), sorted(matches, by: \.number))
            case 2: (all.order(by: \.mood, order), sorted(matches, by: \.mood))
            default: (all.order(by: \.due, order), sorted(matches, by: \.due))
            }
        #expect(try context.fetch(query.limit(limit)) == Array(expected.prefix(limit)), note)
        #expect(try context.count(all) == matches.count && context.exists(all) == !matches.isEmpty, note)
        #expect(try context.max(\.number, of: all) == matches.map(\.number).max(), note)
        #expect(try context.min(\.due, of: all) == matches.compactMap(\.due).min(), note)
        let polls = messages.compactMap { $0 as? Poll }
        let byChoices = try context.fetch(Poll.order(by: \.choices, order).limit(limit))
        #expect(byChoices == Array(sorted(polls, by: \.choices).prefix(limit)), note)
        let byMood = try context.fetch(Poll.order(by: \.mood, order).limit(limit))
        #expect(byMood == Array(sorted(polls, by: \.mood).prefix(limit)), note)
    }
}
