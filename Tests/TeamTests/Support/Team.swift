import Foundation
import SchemaCompiler
import SchemaGate
import SchemaIR
import SchemaTestSupport
import SchemaTools
import SchemaWriting

/// A careless team. It edits its schema at random, does as little as the gate demands, and ships whatever is green.
struct Team {
    enum Act: CaseIterable {
        case edit, dataMigration, editMigration, deleteMigration, reuseMigrationName, branches, oldFile
    }

    /// What went wrong for users, or for a team whose harmless change was stopped.
    struct Trouble: Error {
        let isFalseAlarm: Bool
        let story: String
    }

    /// The findings that the team does not see, as if their check were switched off.
    var overlooks: (Diagnostic) -> Bool = { _ in false }
    var acts: [Act] = [
        .edit, .edit, .edit, .edit, .edit, .edit, .edit, .dataMigration, .editMigration, .deleteMigration,
        .reuseMigrationName, .branches, .branches,
    ]
    var edits: CarelessEdits
    var author: CarelessAuthor
    var memory: Checkout.Memory
    private(set) var releases: [Release] = []
    /// How often each thing happened.
    private(set) var tally: [String: Int] = [:]
    private let seed: Int
    private let folder: TemporaryFolder
    private var random: SeededGenerator
    private var users: Users
    /// Not on a branch, whose edits must be of the kinds that can be merged.
    private var goesOnEditing = true

    init(seed: Int) throws {
        (self.seed, folder, random, users) = (
            seed, try TemporaryFolder(), SeededGenerator(seed: seed), Users(seed: seed)
        )
        edits = CarelessEdits(random: SeededGenerator(seed: seed ^ 0x5555))
        author = CarelessAuthor(random: SeededGenerator(seed: seed ^ 0xAAAA), usesNewerSQL: seed % 10 == 0)
        memory = Checkout.Memory.allCases[seed % 3]
    }

    /// Works until it has shipped so many releases.
    mutating func work(releases count: Int) throws {
        var first = try Compiler.schema(CarelessEdits.first)
        for _ in 0..<seed % 5 { first = edits.edit(first, among: [.any]) }
        guard var head = try attempt(first, after: []) else { throw trouble("the first release is stopped") }
        for _ in 0..<count * 20 where releases.count < count {
            let act = random.pick(acts)
            var schema = head.history.schema
            for _ in 0..<(act == .edit || act == .oldFile ? random.number(in: 1...3) : 0) {
                schema = edits.edit(schema)
            }
            head = try (act == .branches ? branch(from: head) : attempt(schema, after: [head], doing: act)) ?? head
        }
        let size = try users.size
        tally.merge(["releases": releases.count, "stores": size.stores, "objects": size.objects], uniquingKeysWith: +)
    }

    /// Two branches each ship a release, and are merged.
    private mutating func branch(from base: Release) throws -> Release? {
        let kinds: [CarelessEdits.Kind] = [
            .add, .rename, .changeDefault, .toggleOptional, .remove, .tighten, .toggleUnique, .tidy,
        ]
        let habits = edits.habits
        (edits.habits, author.mayInsert, goesOnEditing) = ([], false, false)
        defer { (edits.habits, author.mayInsert, goesOnEditing) = (habits, true, true) }
        var tips: [Release] = []
        for _ in 0..<2 {
            let act: Act = random.chance(50) ? .dataMigration : .edit
            if let tip = try attempt(edits.edit(base.history.schema, among: kinds), after: [base], doing: act) {
                tips.append(tip)
            }
        }
        guard tips.count == 2,
            let merged = CarelessEdits.merge(tips[0].history.schema, tips[1].history.schema, base: base.history.schema)
        else { return tips.first }
        return try attempt(merged, after: tips) ?? tips[0]
    }

    /// Tries to ship a schema. It follows the gate's advice a few times, and then gives the change up.
    private mutating func attempt(_ schema: Schema, after parents: [Release], doing act: Act = .edit) throws -> Release?
    {
        let name = "r\(releases.count)"
        let checkout = try Checkout(at: folder.path(name), copying: parents.map(\.path))
        try checkout.write(schema.yaml(), to: checkout.schemaPath)
        if let parent = parents.first { try begin(act, in: checkout, after: parent, named: name) }
        // Work goes on after a migration is recorded, and nobody records it again.
        var isPolished = parents.count != 1 || !goesOnEditing || random.chance(70)
        for round in 0..<5 {
            if !isPolished, round > 0 || act == .dataMigration {
                try checkout.write(edits.edit(schema).yaml(), to: checkout.schemaPath)
                isPolished = true
            }
            let (errors, gate) = try checkout.findings(since: parents, among: releases, by: memory)
            guard let finding = errors.first(where: { gate == nil || !overlooks($0) }) else {
                tally[parents.count > 1 ? "merges" : round == 0 ? "green at once" : "green after advice", default: 0] +=
                    1
                tally["overlooked", default: 0] += errors.count
                return try gate.map { try ship(name, from: checkout, gate: $0, after: parents) }
            }
            tally["stopped by \(finding.rule.id)", default: 0] += 1
            if round == 0, act == .edit, parents.count == 1, memory != .lastRelease {
                try confirmHarm(
                    of: SchemaHistory(schema, migrations: parents[0].history.migrations), after: parents[0],
                    named: finding)
            }
            guard try follow(finding, in: checkout, named: "\(name)-\(round)") else { break }
        }
        tally["given up", default: 0] += 1
        return nil
    }

    private mutating func begin(_ act: Act, in checkout: Checkout, after parent: Release, named name: String) throws {
        let last = try checkout.migrations().last
        let add =
            "migration add \(act == .reuseMigrationName ? last?.name ?? name : name) --schema \(checkout.path) --from \(parent.path)"
        switch act {
        case .edit, .branches: break
        case .dataMigration, .reuseMigrationName: if checkout.run(add) { try decide(in: checkout, mustHaveSQL: true) }
        case .editMigration:
            if let last { try checkout.write(author.decide(last, mustHaveSQL: true), to: last.source.path) }
        case .deleteMigration: if let last { try FileManager.default.removeItem(atPath: last.source.path) }
        case .oldFile:
            // As release 1.0 would have written it, with no question about what a removed entity owns.
            guard checkout.run(add), let file = try checkout.migrations().last else { break }
            try checkout.write(author.decide(file).replacing(/\n(format|cascade):.*/, with: ""), to: file.source.path)
        }
    }

    private mutating func decide(in checkout: Checkout, mustHaveSQL: Bool = false) throws {
        guard let file = try checkout.migrations().last else { return }
        try checkout.write(author.decide(file, mustHaveSQL: mustHaveSQL), to: file.source.path)
    }

    /// Does what a finding says, short of accepting that stores may be refused or may differ.
    private mutating func follow(_ finding: Diagnostic, in checkout: Checkout, named name: String) throws -> Bool {
        let file = finding.position.file
        if let command = finding.fix.firstMatch(of: /schemagen (migration add .*)/)?.1 {
            guard checkout.run(String(command.replacing("NAME", with: name))) else { return false }
            if command.contains("NAME") { try decide(in: checkout) }
        } else if let line = finding.fix.firstMatch(of: /add: (ifUnsure: run|cascade: {.*?})/)?.1 {
            try checkout.write(String(decoding: file.bytes, as: UTF8.self) + line + "\n", to: file.path)
        } else {
            return false
        }
        return true
    }

    private func release(_ name: String, of history: SchemaHistory, after parents: [Release]) -> Release {
        Release(
            name: name, path: folder.path(name), history: history,
            earlier: Set(parents.flatMap { $0.earlier + [$0.name] }))
    }

    private mutating func ship(_ name: String, from checkout: Checkout, gate: Gate, after parents: [Release]) throws
        -> Release
    {
        var release = release(name, of: gate.history, after: parents)
        let known = parents.flatMap(\.history.names)
        for (offset, file) in gate.folder.files.enumerated() {
            // The owners may be gone already, by the author's own SQL.
            let deletesFirst = gate.folder.files[..<offset].contains {
                !known.contains($0.name) && $0.migration.deletesRows
            }
            let step = MigrationStep(from: file.from, to: file.to, migration: file.migration)
            release.spared.formUnion(
                step.ownerships.filter {
                    step.hasSQL(for: $0) || deletesFirst
                        || file.decides($0) && !file.migration.cascades.contains($0.key)
                }.map(\.key))
            // Owners that outlive this step have nothing left to own, once it is allowed to discard their links.
            for change in step.diff.changes
            where [.relationshipRemoved, .destinationChanged].contains(change.kind) && change.risk == .destructive
                && !known.contains(file.name)
            {
                release.spared.formUnion(
                    step.diff.matching.old.concreteFamily(of: change.subject.name)
                        .filter { step.diff.matching.entities.newNames[$0] != nil }
                        .map { "\($0).\(change.subject.member ?? "")" })
            }
        }
        if memory == .records {
            try checkout.write(
                NewRelease(of: gate).text, to: "\(checkout.folderPath)/\(ReleaseRecord.fileName(of: name))")
        }
        releases.append(release)
        if let harm = try users.harm(of: release) { throw trouble("green, and yet \(harm)") }
        return release
    }

    /// A change that the gate stops has to harm some store, if it ships with no migration.
    private mutating func confirmHarm(of history: SchemaHistory, after parent: Release, named finding: Diagnostic)
        throws
    {
        let stopped = release("the stopped release", of: history, after: [parent])
        for attempt in 0..<60 {
            var others = attempt == 0 ? users : Users(seed: seed + attempt << 20)
            for earlier in releases where attempt > 0 && stopped.earlier.contains(earlier.name) {
                if let harm = try others.harm(of: earlier) { throw trouble("green, and yet \(harm)") }
            }
            guard try others.harm(of: stopped) == nil else {
                tally["stops that were shown to be right", default: 0] += 1
                return
            }
        }
        throw trouble(
            "no store is harmed, and yet: \(finding.message)\n# stopped\n\(history.schema.yaml())", isFalseAlarm: true)
    }

    private func trouble(_ words: String, isFalseAlarm: Bool = false) -> Trouble {
        let story = releases.map { release in
            let migrations = release.history.migrations.map {
                "# \($0.name): \($0.ifUnsure as Any) \($0.allowed) \($0.sqlLines)\n"
            }
            return
                "# \(release.name), after \(release.earlier.sorted())\n\(migrations.joined())\(release.history.schema.yaml())"
        }
        return Trouble(
            isFalseAlarm: isFalseAlarm, story: "seed \(seed), by \(memory): \(words)\n\(story.joined(separator: "\n"))")
    }
}
