import Foundation
import Testing

@Suite struct ModelBasedTests {
    /// Set SCHEMAGEN_STEPS for a longer run, and SCHEMAGEN_FIRST_SEED to pick where it starts.
    @Test(arguments: StoreKind.both) func randomStepsAgreeWithTheReference(on kind: StoreKind) throws {
        try forEachRun(on: kind) { run in
            for _ in 0..<250 { try run.step() }
            try run.finish()
        }
    }

    @Test(arguments: StoreKind.both) func undoingEveryStepGivesTheFirstStoreAgain(on kind: StoreKind) throws {
        var counts: (steps: Int, restored: Int, orphans: Int) = (0, 0, 0)
        let runs = try forEachRun(on: kind) { run in
            for _ in 0..<70 { try run.step() }
            try run.startUndo()
            let first = try run.storedRows()
            for _ in 0..<180 { try run.step() }
            counts.steps += try run.undoEverything()
            guard try run.storedRows() == first else {
                throw Disagreement(description: "the rows differ from the first")
            }
            try run.finish()
            (counts.restored, counts.orphans) = (counts.restored + run.restoredCount, counts.orphans + run.orphanCount)
        }
        #expect(counts.steps > 6 * runs && counts.restored > runs && counts.orphans > runs / 8, "\(counts)")
    }

    /// Returns how many runs there were. A server gets the first few of the same seeds.
    @discardableResult
    private func forEachRun(on kind: StoreKind, _ body: (ReferenceRun) throws -> Void) throws -> Int {
        let steps =
            ProcessInfo.processInfo.environment["SCHEMAGEN_STEPS"].flatMap(Int.init)
            ?? (kind == .sqlite ? 20_000 : 3000)
        let first = ProcessInfo.processInfo.environment["SCHEMAGEN_FIRST_SEED"].flatMap(Int.init) ?? 0
        var failures = 0
        for seed in first..<first + steps / 250 where failures < 5 {
            let run = try ReferenceRun(seed: seed, on: kind)
            do { try body(run) } catch {
                Issue.record("Seed \(seed): \(error)\n\(run.log.joined(separator: "\n"))")
                failures += 1
            }
        }
        return steps / 250
    }
}
