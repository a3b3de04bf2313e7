import SchemaCompiler
import SchemaGeneration

extension Command {
    static let initialize: Command = Command(
        name: "init", operands: ["NAME"], summary: "Write a starter schema, and print what to add to Package.swift",
        details: """
            The file is NAME.schema.yaml. One that exists is never replaced. If the project has no schemagen.yaml, that is
            written too, beside Package.swift or else in this folder.
            """,
        options: [
            Option(name: "--output", short: "-o", value: "DIR", help: "The folder to write to (default: this one)")
        ]
    ) { arguments, console in
        let name: String = arguments.operands[0]
        guard NameRules.isSchemaName(name) else { throw UsageError(schemaName: name) }
        let file: OutputFile = OutputFile("\(name).schema.yaml", in: arguments.value("--output") ?? ".")
        guard !file.exists else { throw Refusal("\(file.path) already exists") }
        try file.write(starterSchema(named: name))
        console.print("Wrote \(file.path). Keep it in a target's folder, beside at least one Swift file.")
        if let remark = try StarterProject.adopt(file.path) { console.print(remark) }
        console.print(instructions(for: name))
        return .success
    }

    private static func starterSchema(named name: String) -> String {
        """
        schema: \(name)

        entities:
          Folder:
            attributes:
              name: { type: String, unique: true }
            relationships:
              # A delete rule acts when its own entity is deleted: deleting a folder deletes its notes.
              notes: { to: [Note], inverse: folder, deleteRule: cascade }

          Note:
            attributes:
              title: String
              body: String?
              createdAt: { type: Date, default: now }
            relationships:
              folder: Folder?

        """
    }

    private static func instructions(for name: String) -> String {
        """

        In Package.swift, add the package, with the path of your copy of it:

            platforms: [.macOS(.v14), .iOS(.v17)],
            dependencies: [.package(path: "../schemagen")],

        and add to the target:

            dependencies: [.product(name: "RuntimeSupport", package: "schemagen")],
            plugins: [.plugin(name: "SchemagenPlugin", package: "schemagen")]

        Then 'swift build' generates the models:

            import RuntimeSupport

            let context = ModelContext(try ModelContainer(inMemoryFor: \(name)Schema.self))
            context.insert(Note(title: "Hello", folder: Folder(name: "Inbox")))
            try context.save()
        """
    }
}
