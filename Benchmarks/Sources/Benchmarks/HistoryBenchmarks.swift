import Foundation

/// A project of 30 linked entities. Each migration computes one attribute from the one that it replaces, and every
/// fourth ends a release and has a repair too.
private struct History {
    private static let entities: Int = 30

    private let tool: String
    private let name: String
    private let releases: Int

    var folder: String { path("Models") }
    private var store: String { path("oldest.store") }

    private func path(_ file: String) -> String { scratch.appending(path: "\(name)/\(file)").path }

    init(releases: Int, tool: String) throws {
        (self.tool, name, self.releases) = (tool, "history-\(releases)", releases)
        try write(History.schema(after: 0), to: "\(name)/Models/App.schema.yaml")
        try run([tool, "sample", folder, "-o", store, "--rows", "100"])
        try run([tool, "release", "0", "--schema", folder])
        for step in 1...releases * 4 {
            try record(step)
            if step % 4 == 0 { try run([tool, "release", "\(step / 4)", "--schema", folder]) }
        }
        try buildApp()
    }

    private static func schema(after steps: Int) -> String {
        "schema: App\nentities:\n"
            + (0..<entities).map { entity in
                let edition: Int = (steps + entities - 1 - entity) / entities
                return """
                      Entity\(entity):
                        attributes: { \((0..<9).map { "text\($0): String" }.joined(separator: ", ")), count\(edition): Int32 }
                        relationships:
                          parent: { to: "Entity\((entity + 1) % entities)?", inverse: children }
                          children: { to: [Entity\((entity + entities - 1) % entities)], inverse: parent }

                    """
            }.joined()
    }

    private func record(_ step: Int) throws {
        let (entity, edition): (Int, Int) = ((step - 1) % History.entities, (step - 1) / History.entities)
        try write(History.schema(after: step), to: "\(name)/Models/App.schema.yaml")
        try write(History.schema(after: step - 1), to: "\(name)/Models/.before.yaml")
        try run([tool, "migration", "add", "m\(step)", "--schema", folder, "--from", path("Models/.before.yaml")])
        let file: String = "Models/Migrations/App/" + String(format: "%04d-m%d.migration.yaml", step, step)
        let repair: String = step % 4 == 0 ? "\n  - UPDATE Entity\(entity) SET text0 = trim(text0)" : ""
        let text: String = try String(contentsOfFile: path(file), encoding: .utf8)
            .replacing("- TODO ", with: "- ").replacing(": TODO", with: ": count\(edition) / 2")
            .replacing(/\nrepair:.*/, with: "\nrepair:" + repair)
        try write(text, to: "\(name)/\(file)")
    }

    /// Links the generated code with the runtime that was built for this program, which spares a second release build.
    private func buildApp() throws {
        let main: String = try write(
            """
            import Foundation
            import RuntimeSupport

            let url = URL(filePath: CommandLine.arguments[1])
            print(try ContinuousClock().measure { _ = try ModelContainer(for: AppSchema.self, at: url) } / .milliseconds(1))
            """, to: "\(name)/main.swift")
        try run([tool, "generate", folder, "-o", path("")])
        let list: URL = products.appending(path: "AppWithModels.product/Objects.LinkFileList")
        let objects: [String] = try String(contentsOf: list, encoding: .utf8).split(separator: "\n").map(String.init)
            .filter { !$0.contains("/AppWithModels.build/") && !$0.contains("/Shop.build/") }
        try run(
            [
                "swiftc", "-O", "-wmo", "-I", products.appending(path: "Modules").path, "-I",
                repository.appending(path: "Sources/SchemagenCSQLite").path, "-lsqlite3", "-o", path("app"), main,
                path("Schemas.generated.swift"),
            ] + objects)
    }

    func check() throws -> Double { try time { try run([tool, "check", folder]) } }

    /// As a pull request has it, or with every migration new.
    func verify(sinceFirstRelease: Bool) throws -> Double {
        let old: String = path("Models/Migrations/App/\(sinceFirstRelease ? 0 : releases - 1).release.yaml")
        return try time { try run([tool, "migration", "verify", "--schema", folder, "--since", old]) }
    }

    func openOldestStore() throws -> Double {
        let copy: String = path("\(UUID()).store")
        try FileManager.default.copyItem(atPath: store, toPath: copy)
        defer { try? FileManager.default.removeItem(atPath: copy) }
        let output: String = try run([path("app"), copy])
        guard let milliseconds = Double(output.dropLast()),
            try run([tool, "status", copy, "--schema", folder]).contains("Release: \(releases)\n")
        else { throw Failure("the oldest store did not arrive: \(output)") }
        return milliseconds
    }
}

/// 200 migrations and 50 releases, against 20 and 5.
func benchmarkHistory() throws {
    let histories: [History] = try [50, 5].map { try History(releases: $0, tool: pluginTool(in: products)) }
    let cases: KeyValuePairs<String, (History) throws -> Double> = [
        "`check`": { try $0.check() },
        "Open the oldest store, with 100 rows in each entity": { try $0.openOldestStore() },
        "`migration verify --since` the release before": { try $0.verify(sinceFirstRelease: false) },
        "`migration verify --since` the first release": { try $0.verify(sinceFirstRelease: true) },
    ]
    for (name, measure) in cases {
        let times: [[Double]] = try samples(
            rounds: min(3, rounds), histories.map { history in { try measure(history) } })
        report(name, times[0], times[1], target: 13)
    }
}
