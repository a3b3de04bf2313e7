import FirstContactsRelease
import Foundation
import PostgresSupport
import PostgresTestSupport
import SchemaCLI
import SchemaPostgresCLI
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
        let result = CommandLineTool.capture(arguments, as: .postgres(PostgresCommands()))
        #expect(result.status == status, "\(arguments)\n\(result.output)\(result.errors)")
    }

    /// Gives the migrations the SQL of the guide's last section, and takes a copy of each store to the last release on each.
    private func migrateOnBothStores(_ paths: [String], in project: GitProject) throws {
        let section = try Repository.read("docs/guides/five-releases.md").components(separatedBy: "on PostgreSQL\n")[1]
        let blocks = section.matches(of: /(?s)```yaml\n(.*?)\n```/).map { String($0.1) }
        for (name, block) in zip(["0001-split-name", "0002-unique-teams"], blocks) {
            try project.decide(block, in: "Migrations/Contacts/\(name).migration.yaml")
        }
        let schema = project.folder.path("Contacts.schema.yaml")
        run(["check", schema, "--against", "git:HEAD:\(schema)"])
        for path in paths {
            let (server, copy) = (try ScratchStore(), path + "-copy")
            try server.load(path)
            try FileManager.default.copyItem(atPath: path, toPath: copy)
            run(["migrate", copy, "--schema", schema])
            run(["migrate", server.url, "--namespace", server.namespace.name, "--schema", schema])
            let rows = try server.contents()
            #expect(try rows == contents(ofFile: copy), "\(path)")
            #expect(rows.mapValues(\.count) == ["Person": 3, "Team": 1, "Person.teams": 2])

            let configuration = PostgresConfiguration(server.url, namespace: server.namespace.name)
            let context = ModelContext(try ModelContainer(for: ContactsSchema.self, postgres: configuration))
            #expect(try context.fetch(Team.all).map { $0.members.map(\.familyName) } == [["King Lovelace", "Hopper"]])
        }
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

        if TestServer.isRunning { try migrateOnBothStores(releases.indices.map { stores.path("\($0)") }, in: project) }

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
