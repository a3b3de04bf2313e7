import Foundation
import SchemaCompiler
import SchemaGeneration
import SchemaTools
import SchemaWriting

extension Command {
    static let migrationRetire: Command = Command(
        name: "migration retire", operands: [],
        summary: "Drop old migrations, and refuse the stores that still need them",
        details: """
            It deletes the migrations up to and including NAME, and writes one small file that lists them. A store that has had
            them opens as before. An older one is refused as too old, and is left as it is.
            """,
        options: [
            Option(name: "--through", value: "NAME", isRequired: true, help: "The last migration to drop"),
            .projectSchema,
        ]
    ) { arguments, console in
        let name: String = try arguments.required("--through")
        let folder: MigrationFolder = try Compilation.load(schema: arguments.value("--schema")).onlyGate().folder
        guard let last = folder.files.first(where: { $0.names.contains(name) }) else {
            throw UsageError(unknown: "migration", name, among: folder.files.map(\.name))
        }
        if let release = folder.latestReleases.first(where: { !$0.migrations.contains { $0.name == last.name } }) {
            throw Refusal(
                "the release \(release.name) is the latest, and lacks '\(name)'; retire it only after a release that has it"
            )
        }
        let (fileName, text, names): (String, String, [String]) = folder.retirement(through: last)
        let record = OutputFile(fileName, in: folder.path)
        try record.write(text)
        for path in try folder.sources().map(\.path) where path != record.path && MigrationFile.isMigrationFile(path) {
            guard let identity = MigrationFile.identity(ofFileAt: path), names.contains(identity.name) else { continue }
            do { try FileManager.default.removeItem(atPath: path) } catch {
                throw FileError("cannot delete", path, because: error)
            }
        }
        console.print("Wrote \(record.path), in place of \(counted(names.count, "migration")).")
        let tooOld: [String] = folder.releases.filter { !$0.migrations.contains { $0.name == last.name } }.map(\.name)
        console.print(
            "A store that has not had '\(last.name)' is now refused as too old"
                + (tooOld.isEmpty
                    ? "."
                    : ", as are those of the release\(tooOld.count == 1 ? "" : "s") \(Spelling.list(tooOld, joinedBy: "and")).")
        )
        return .success
    }
}
