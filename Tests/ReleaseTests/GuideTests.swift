import FirstContactsRelease
import Foundation
import RuntimeSupport
import SchemaCLI
import SchemaTestSupport
import Testing

/// Follows docs/guides/five-releases.md. This target is that app's last release.
struct GuideTests {
    private struct Release {
        var schema: String
        var command: [String] = []
        var decisions = ""
    }

    private func releases() throws -> [Release] {
        try Repository.read("docs/guides/five-releases.md").components(separatedBy: "\n## Release").dropFirst()
            .map { section in
                let blocks = section.matches(of: /(?s)```\w+\n(.*?)\n```/).map { String($0.1) }
                let command = blocks.dropFirst().first?.split(separator: " ").dropFirst().map(String.init)
                return Release(
                    schema: blocks[0] + "\n", command: command ?? [], decisions: blocks.dropFirst(2).first ?? "")
            }
    }

    private func run(_ arguments: [String], status: Int32 = 0) {
        let result = CommandLineTool.capture(arguments)
        #expect(result.status == status, "\(arguments)\n\(result.output)\(result.errors)")
    }

    @Test func aStoreOfEachOfFiveReleasesOpensInTheLast() throws {
        let (project, stores, releases) = try (GitProject(), TemporaryFolder(), releases())
        let name = "Contacts.schema.yaml"
        let schema = project.folder.path(name)
        #expect(releases.count == 5)
        #expect(try Repository.read("Tests/FirstContactsRelease/\(name)") == releases.first?.schema)
        #expect(try Repository.read("Tests/ReleaseTests/\(name)") == releases.last?.schema)

        var recorded = 0
        try runFirstRelease(at: stores.url.appending(path: "0"))
        for (number, release) in releases.enumerated() {
            try project.folder.write(name, release.schema)
            if !release.command.isEmpty {
                run(["check", schema, "--against", "git:HEAD:\(schema)"], status: 1)
                run(release.command.map { $0 == name ? schema : $0 })
                run(["check", schema], status: 1)
                recorded += 1
                let file = "Migrations/Contacts/000\(recorded)-\(release.command[2]).migration.yaml"
                try project.decide(release.decisions, in: file)
                #expect(try project.folder.read(file) == Repository.read("Tests/ReleaseTests/\(file)"))
            }
            if number > 0 {
                run(["check", schema, "--strict", "--against", "git:HEAD:\(schema)"])
                run(["migration", "verify", "--schema", schema, "--from", "git:HEAD:\(schema)"])
                try FileManager.default.copyItem(atPath: stores.path("\(number - 1)"), toPath: stores.path("\(number)"))
                run(["migrate", stores.path("\(number)"), "--schema", schema])
            }
            try project.commit()
        }

        for number in releases.indices {
            var steps = 0
            let container = try ModelContainer(
                for: ContactsSchema.self, at: stores.url.appending(path: "\(number)"), progress: { _ in steps += 1 })
            let context = ModelContext(container)
            let people = try context.fetch(Person.all.order(by: \.givenName))
            #expect(
                people.map { [$0.givenName, $0.familyName] } == [
                    ["Ada", "King Lovelace"], ["Grace", "Hopper"], ["Hypatia", ""],
                ])
            #expect(people.map(\.phoneNumber) == ["007", nil, nil] && !people.contains(where: \.isFavorite))
            #expect(people.map { $0.teams.map(\.name) } == [["Engines"], ["Engines"], []])
            #expect(try context.fetch(Team.all).map { $0.members.map(\.givenName) } == [["Ada", "Grace"]])
            #expect((steps > 0) == (number < 4))
            people[2].teams.append(Team(name: "Library"))
            try context.save()
        }
    }

    @Test func theFirstReleaseRefusesTheLastOnesStoreAndLeavesItUnchanged() throws {
        let folder = try TemporaryFolder()
        let url = folder.url.appending(path: "store")
        try runFirstRelease(at: url)
        let refusal = #expect(throws: PersistenceError.self) {
            try ModelContainer(for: ContactsSchema.self, at: url, migrate: .never)
        }
        #expect(refusal?.kind == .migrationRequired)
        _ = try ModelContainer(for: ContactsSchema.self, at: url)
        let before = try Data(contentsOf: url)
        #expect(#expect(throws: PersistenceError.self) { try runFirstRelease(at: url) }?.kind == .storeIsNewer)
        #expect(try Data(contentsOf: url) == before)
    }
}
