import Foundation
import SchemaCompiler
import SchemaStore
import Testing

/// `SCHEMAGEN_HISTORIES=5000` makes the first test run longer.
@Suite(.serialized)
struct CarelessTeamTests {
    private static let histories = ProcessInfo.processInfo.environment["SCHEMAGEN_HISTORIES"].flatMap { Int($0) } ?? 6
    private static let first = ProcessInfo.processInfo.environment["SCHEMAGEN_FIRST_SEED"].flatMap { Int($0) } ?? 0

    @Test func whenEachStepIsGreenEveryStoreArrivesAlikeAndOnlyHarmIsStopped() throws {
        var tally: [String: Int] = [:]
        for seed in Self.first..<Self.first + Self.histories {
            var team = try Team(seed: seed)
            defer { if Self.histories > 6, seed % 50 == 49 { print("done with seed \(seed)") } }
            do {
                try team.work(releases: seed % 20 == 19 ? 10 : 6)
                #expect(team.releases.count >= 6, "seed \(seed)")
            } catch let trouble as Team.Trouble {
                Issue.record("\(trouble.story)")
            } catch {
                Issue.record(error, "seed \(seed)")
            }
            tally.merge(team.tally, uniquingKeysWith: +)
        }
        if Self.histories > 6 {
            print(tally.sorted { $0.key < $1.key }.map { "\($0): \($1)" }.joined(separator: "\n"))
        }
        for event in ["green at once", "green after advice", "merges", "stops that were shown to be right"] {
            #expect(tally[event, default: 0] >= max(1, Self.histories / 8), "\(tally)")
        }
        #expect(tally["objects", default: 0] > 8 * tally["stores", default: 0], "\(tally)")
    }

    struct Check: CustomTestStringConvertible, Sendable {
        let testDescription: String
        let rules: [Rule]
        var words = ""
        var acts: [Team.Act] = [.edit]
        var habits: [CarelessEdits.Kind] = []
        /// Where the search for harm starts, to keep it short.
        var seed = 0
    }

    @Test(arguments: [
        Check(
            testDescription: "losses", rules: [.destructiveChange, .migrationFails], words: "no migration allows",
            habits: [.remove]),
        Check(testDescription: "conditional changes", rules: [.conditionalChange], habits: [.tighten]),
        Check(testDescription: "verify's rows", rules: [.migrationFails], habits: [.tighten]),
        Check(
            testDescription: "former names", rules: [.historyForgotten], words: "former name", habits: [.rename, .tidy]),
        Check(
            testDescription: "former defaults", rules: [.historyForgotten], words: "the others got",
            habits: [.add, .changeDefault], seed: 10),
        Check(
            testDescription: "former orders", rules: [.historyForgotten], words: "another order", habits: [.reorder],
            seed: 4),
        Check(
            testDescription: "former inverses", rules: [.historyForgotten], words: "other links", habits: [.pair],
            seed: 3),
        Check(testDescription: "edited migrations", rules: [.migrationEdited], acts: [.dataMigration, .editMigration]),
        Check(
            testDescription: "deleted migrations", rules: [.historyRewritten], acts: [.dataMigration, .deleteMigration]),
        Check(testDescription: "the order of branches", rules: [.migrationOrder], acts: [.branches], seed: 1),
        Check(
            testDescription: "what a subclass owns", rules: [.migrationUndecided], words: "becomes of",
            acts: [.oldFile], habits: [.removeSubclass]),
        Check(
            testDescription: "stores on either side", rules: [.migrationUndecided], words: "nothing tells",
            habits: [.toggleOptional], seed: 1),
        Check(testDescription: "newer SQL", rules: [.newerSQL], acts: [.dataMigration]),
    ])
    func usersAreHarmedWithoutTheCheckOf(_ check: Check) throws {
        for seed in check.seed..<60 {
            var team = try Team(seed: seed)
            team.overlooks = {
                check.rules.contains($0.rule) && (check.words.isEmpty || $0.message.contains(check.words))
            }
            (team.acts, team.edits.habits, team.author.usesNewerSQL) = (
                check.acts, check.habits, check.rules == [.newerSQL]
            )
            // Stops are then not tested for false alarms, which is quicker.
            team.memory = .lastRelease
            do {
                try team.work(releases: 6)
            } catch let trouble as Team.Trouble {
                return #expect(team.tally["overlooked", default: 0] > 0, "\(trouble.story)")
            }
        }
        Issue.record("no user was harmed")
    }
}
