import Foundation
import PackagePlugin

/// Generates the models of every schema file in a target.
@main
struct SchemagenPlugin: BuildToolPlugin {
    func createBuildCommands(context: PluginContext, target: Target) throws -> [Command] {
        commands(
            for: target.name, files: target.sourceModule?.sourceFiles.map(\.url) ?? [],
            tool: try context.tool(named: "SchemagenGenerator").url, output: context.pluginWorkDirectoryURL)
    }

    private func commands(for target: String, files: [URL], tool: URL, output: URL) -> [Command] {
        let yaml: [URL] = files.filter { ["yaml", "yml"].contains($0.pathExtension.lowercased()) }
            .sorted { $0.path < $1.path }
        let schemas: [URL] = yaml.filter(isSchema)
        // Any of these may be a schema under the wrong name. The tool tells, since only it can read YAML.
        let others: [URL] = yaml.filter { !isSchema($0) && !isMigration($0) }
        if schemas.isEmpty {
            Diagnostics.warning("SchemagenPlugin found no *.schema.yaml file in the target '\(target)'")
        } else {
            reportStrayMigrations(among: yaml, schemas: schemas)
        }
        guard let first = schemas.first ?? others.first else { return [] }
        let project: [URL] = projectFile(above: first).map { [$0] } ?? []
        var arguments: [String] = options("--output", [output]) + options("--project", project)
        arguments += options("--schema", schemas) + options("--other", others)
        var inputs: [URL] = schemas + migrations(beside: schemas) + others
        inputs += project.filter { file in !others.contains { $0.path == file.path } }
        return [
            .buildCommand(
                displayName: "Generating models for \(target)", executable: tool, arguments: arguments,
                inputFiles: inputs, outputFiles: [output.appending(path: "Schemas.generated.swift")])
        ]
    }

    private func reportStrayMigrations(among files: [URL], schemas: [URL]) {
        let folders: Set<String> = Set(
            schemas.map { $0.deletingLastPathComponent().appending(path: "Migrations").path })
        for file in files where isMigration(file) {
            guard !folders.contains(file.deletingLastPathComponent().deletingLastPathComponent().path) else { continue }
            Diagnostics.error(
                "no schema reads \(file.path); move it to Migrations/<Schema> beside its schema",
                file: file.path, line: 1)
        }
    }

    private func options(_ name: String, _ files: [URL]) -> [String] { files.flatMap { [name, $0.path] } }

    /// The nearest schemagen.yaml within the git repository, as `ProjectFile.find` has it. A plugin cannot import that.
    private func projectFile(above schema: URL) -> URL? {
        var folder: URL = schema.deletingLastPathComponent().resolvingSymlinksInPath()
        func has(_ name: String) -> Bool { FileManager.default.fileExists(atPath: folder.appending(path: name).path) }
        while true {
            // The tool refuses the second, which would otherwise be passed over without a word.
            if let name = ["schemagen.yaml", "schemagen.yml"].first(where: has) { return folder.appending(path: name) }
            if has(".git") || folder.path == "/" { return nil }
            folder.deleteLastPathComponent()
        }
    }

    /// The tool reads these from the disk whether or not a project lists them, so they are looked for there too.
    private func migrations(beside schemas: [URL]) -> [URL] {
        Set(schemas.map { $0.deletingLastPathComponent().appending(path: "Migrations") })
            .flatMap(contents).flatMap(contents)
            .filter(isMigration)
            .sorted { $0.path < $1.path }
    }

    private func isSchema(_ file: URL) -> Bool { [".schema.yaml", ".schema.yml"].contains(where: file.path.hasSuffix) }

    private func isMigration(_ file: URL) -> Bool {
        [".migration.yaml", ".migration.yml", ".retired.yaml", ".release.yaml"].contains(where: file.path.hasSuffix)
    }

    private func contents(of folder: URL) -> [URL] {
        ((try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []).map { folder.appending(path: $0) }
    }
}

#if canImport(XcodeProjectPlugin)
import XcodeProjectPlugin

extension SchemagenPlugin: XcodeBuildToolPlugin {
    func createBuildCommands(context: XcodePluginContext, target: XcodeTarget) throws -> [Command] {
        commands(
            for: target.displayName, files: target.inputFiles.map(\.url),
            tool: try context.tool(named: "SchemagenGenerator").url, output: context.pluginWorkDirectoryURL)
    }
}
#endif
