import Foundation

private let types: [(swift: String, flatbuffers: String)] = [
    ("String", "string"), ("Int", "long"), ("Double", "double"), ("Bool", "bool"),
]
private let attributes: Range<Int> = 0..<12

/// With `editingEvery: 10`, every tenth entity has another attribute.
private func schema(entities: Int, editingEvery step: Int? = nil) -> String {
    let fields: String = attributes.map { "      field\($0): \(types[$0 % 4].swift)\n" }.joined()
    return "schema: Wide\nentities:\n"
        + (0..<entities).map {
            let extra: String = step.map($0.isMultiple) == true ? "      extra: Int?\n" : ""
            return "  Entity\($0):\n    attributes:\n\(fields)\(extra)"
        }.joined()
}

func benchmarkTool() throws {
    let tool: String = try pluginTool(in: products)
    let output: String = scratch.appending(path: "output").path
    let fields: String = attributes.map { "  field\($0): \(types[$0 % 4].flatbuffers);\n" }.joined()
    let flatc: [String] = [
        "flatc", "--swift", "-o", output,
        try write((0..<1000).map { "table Entity\($0) {\n\(fields)}\n" }.joined(), to: "wide.fbs"),
    ]
    let commands: [[String]] = try [1000, 10_000].flatMap { count in
        let old: String = try write(schema(entities: count), to: "\(count)/old.schema.yaml")
        let new: String = try write(schema(entities: count, editingEvery: 10), to: "\(count)/new.schema.yaml")
        return [[tool, "generate", old, "-o", output], [tool, "diff", old, new]]
    }
    let times: [[Double]] = try samples(
        (commands + [flatc]).map { command in
            {
                try? FileManager.default.removeItem(atPath: output)
                return try time { try run(command) }
            }
        })
    report("`generate`, 1,000 entities, and `flatc --swift`", times[0], times[4], target: 2)
    report("Its peak memory, and the limit", [try peakMemory(of: commands[0])], [100], unit: "MB", target: 1)
    report("`diff`, and `generate`", times[1], times[0], target: 2)
    report("Ten times: `generate`", times[2], times[0], target: 13)
    report("Ten times: `diff`", times[3], times[1], target: 13)
}

/// `migrate` adds an attribute to every entity. `import` makes a schema and a store from the tables of a plain database.
func benchmarkManyEntities() throws {
    let tool: String = try pluginTool(in: products)
    let output: URL = scratch.appending(path: "imported")
    let measurements: [() throws -> Double] = try [1000, 100].flatMap { count in
        let old: String = try write(schema(entities: count), to: "entities-\(count)/old.schema.yaml")
        let new: String = try write(schema(entities: count, editingEvery: 1), to: "entities-\(count)/new.schema.yaml")
        let (store, plain): (URL, URL) = (URL(filePath: old + ".store"), URL(filePath: old + ".sqlite"))
        try run([tool, "sample", old, "-o", store.path, "--rows", "10"])
        let columns: String = attributes.map { "field\($0) INTEGER" }.joined(separator: ", ")
        let tables: [String] = (0..<count).map {
            "CREATE TABLE entity\($0) (id INTEGER PRIMARY KEY, \(columns)); INSERT INTO entity\($0) (field0) VALUES (1);"
        }
        try Database(plain).execute("BEGIN; \(tables.joined()) COMMIT")
        return [
            {
                let path: String = try copy(of: store).path
                return try time { try run([tool, "migrate", path, "--schema", new]) }
            },
            {
                try? FileManager.default.removeItem(at: output)
                try FileManager.default.createDirectory(at: output, withIntermediateDirectories: true)
                return try time {
                    try run([
                        tool, "import", plain.path, "-o", output.path + "/Wide.schema.yaml", "--store",
                        output.path + "/wide.store",
                    ])
                }
            },
        ]
    }
    let times: [[Double]] = try samples(rounds: min(5, rounds), measurements)
    report("`migrate`, 1,000 entities and 100", times[0], times[2], target: 13)
    report("`import --store`, 1,000 tables and 100", times[1], times[3], target: 13)
}

/// Times debug builds of single targets of a package whose dependencies are already built.
func benchmarkBuild() throws {
    let models: String =
        #"dependencies: [.product(name: "RuntimeSupport", package: "schemagen")], plugins: [.plugin(name: "SchemagenPlugin", package: "schemagen")]"#
    try write(
        """
        // swift-tools-version: 6.1
        import PackageDescription
        let package = Package(
            name: "app", platforms: [.macOS(.v14)], dependencies: [.package(name: "schemagen", path: \(repository.path.debugDescription))],
            targets: [.target(name: "Hundred", \(models)), .target(name: "Ten", \(models)), .target(name: "Observed")])
        """, to: "app/Package.swift")
    let properties: String = attributes.map { "    var field\($0): \(types[$0 % 4].swift)\n" }.joined()
    let parameters: String = attributes.map { "field\($0): \(types[$0 % 4].swift)" }.joined(separator: ", ")
    let assignments: String = attributes.map { "        self.field\($0) = field\($0)\n" }.joined()
    var edition: Int = 0
    // Renaming the classes makes each build start afresh.
    func build(_ target: String) throws -> Double {
        edition += 1
        let classes: [String] = (0..<100).map {
            "@Observable final class Entity\($0) {\n\(properties)    init(\(parameters)) {\n\(assignments)    }\n}\n"
        }
        let (text, name): (String, String) =
            target == "Observed"
            ? ("import Observation\n" + classes.joined(), "Models.swift")
            : (schema(entities: target == "Ten" ? 10 : 100), "Wide.schema.yaml")
        try write(text.replacing("Entity", with: "Entity\(edition)x"), to: "app/Sources/\(target)/\(name)")
        return try time {
            try run(["swift", "build", "--package-path", scratch.appending(path: "app").path, "--target", target])
        }
    }
    let targets: [String] = ["Hundred", "Observed", "Ten"]
    for target in targets { try write("", to: "app/Sources/\(target)/Empty.swift") }
    for target in targets { _ = try build(target) }
    let tool: String = try pluginTool("SchemagenGenerator", in: scratch.appending(path: "app/.build/debug"))
    let generate: [String] = [
        tool, "--schema", scratch.appending(path: "app/Sources/Hundred/Wide.schema.yaml").path, "--output",
        scratch.appending(path: "debug").path,
    ]
    let times: [[Double]] = try samples(
        rounds: min(5, rounds), targets.map { target in { try build(target) } } + [{ try time { try run(generate) } }])
    report("Debug build of 100 entities, and with `@Observable`", times[0], times[1], target: 0.5)
    report("The plugin's run, and that build", times[3], times[0], target: 0.1)
    report("Debug build of 100 entities, and of 10", times[0], times[2], target: 13)
}
