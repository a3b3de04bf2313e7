import Foundation
import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTestSupport
import SchemaTools
import SchemaWriting
import Testing

/// `SCHEMAGEN_MIGRATION_SEEDS=5000` makes these run longer.
struct RandomEditTests {
    private let seeds = ProcessInfo.processInfo.environment["SCHEMAGEN_MIGRATION_SEEDS"].flatMap { Int($0) } ?? 200

    @Test func anEditKeepsAllThatItShouldOrIsRefusedWithTheStoreUnchanged() throws {
        var outcomes: [String: Int] = [:]
        for seed in 0..<seeds {
            let old = RandomSchema(seed: seed).schema
            var editor = RandomEditor(old, seed: seed)
            editor.edit(times: 1 + seed % 5)
            let diff = SchemaDiff(from: old, to: editor.schema)
            let story: Comment = "seed \(seed): \(diff.changes.map(\.id))\n\(old.yaml())\n\(editor.schema.yaml())"
            #expect(old.fingerprint == editor.schema.fingerprint || !diff.changes.isEmpty, story)

            let store = try TestStore(sampling: old, seed: seed, isPlain: seed % 3 == 0)
            #expect(try StoreLayout(old).invalidRows(in: store.connection) == [], story)
            if diff.risk == .destructive { #expect(try store.refusal(to: editor.schema).cause == .destructive, story) }
            let before = try store.dump()
            do {
                let faults = try SchemaHistory(editor.schema).migrateAndCompare(
                    store.connection, allowsDestructive: true)
                #expect(faults == [], story)
                outcomes["\(diff.risk) applied", default: 0] += 1
            } catch let refusal as MigrationRefusal {
                let blamed = diff.changes.filter { refusal.changes.contains($0.id) }
                #expect(refusal.cause == .rows && !refusal.rows.isEmpty, "\(refusal)\n\(story)")
                #expect(!blamed.isEmpty && blamed.allSatisfy { $0.risk != .safe }, "\(refusal)\n\(story)")
                #expect(try store.dump() == before, story)
                outcomes["\(diff.risk) refused", default: 0] += 1
            } catch {
                Issue.record(error, story)
            }
        }
        for outcome in ["safe applied", "conditional applied", "conditional refused", "destructive applied"] {
            #expect(outcomes[outcome, default: 0] >= seeds / 25, "\(outcomes)")
        }
    }

    /// Only the releases with a destructive change get a migration, as in a real app.
    @Test func aStoreThatSkipsReleasesArrivesWithTheSameObjects() throws {
        var arrivals = 0
        for seed in 0..<seeds / 5 {
            let first = RandomSchema(seed: seed).schema
            var editor = RandomEditor(first, seed: seed)
            editor.reusesNames = false
            var history = SchemaHistory(first)
            var story = "seed \(seed)\n\(first.yaml())"
            let diligent = try TestStore(sampling: first, seed: seed, isPlain: true)
            for release in 1...6 {
                editor.edit(times: 2)
                var next = SchemaHistory(editor.schema, migrations: history.migrations)
                let losses = MigrationStep(from: history.schema, to: next.schema).uncovered.map(\.id)
                if !losses.isEmpty {
                    next.migrations.append(
                        Migration(name: "m\(release)", from: history.schema, to: next.schema, allowed: losses))
                }
                do {
                    try Migrator(diligent.connection, to: next).migrate()
                    history = next
                    story += "\n# \(losses)\n\(next.schema.yaml())"
                } catch let refusal as MigrationRefusal where refusal.cause == .rows {
                    editor.schema = history.schema
                }
            }
            let late = try TestStore(sampling: first, seed: seed, isPlain: true)
            do {
                #expect(try history.migrateAndCompare(late.connection) == [], "\(story)")
                let contents = try [late, diligent].map {
                    try StoreContents(of: $0.connection, layout: StoreLayout(history.schema))
                }
                #expect(contents[0].objects.mapValues(\.entity) == contents[1].objects.mapValues(\.entity), "\(story)")
                arrivals += 1
            } catch let refusal as MigrationRefusal where refusal.cause == .rows {
                // A default that a skipped release had, and a later one dropped, filled only the diligent store.
                continue
            } catch {
                Issue.record(error, "\(story)")
            }
        }
        #expect(arrivals >= seeds / 6)
    }
}
