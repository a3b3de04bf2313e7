import Foundation
import PackagePlugin

/// Generates the models of every schema file in a target.
@main
struct SchemagenPlugin: BuildToolPlugin {
    func createBuildCommands(context: PluginContext, target: Target) throws -> [Command] {
        try commands(
            for: target.name, files: target.sourceModule?.sourceFiles.map(\.url) ?? [],
            watching: placesForProjectFile(above: target.directoryURL, in: context.package.directoryURL),
            tool: try context.tool(named: "SchemagenGenerator").url, output: context.pluginWorkDirectoryURL)
    }

    private func commands(for target: String, files: [URL], watching folders: [URL], tool: URL, output: URL) throws
        -> [Command]
    {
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
        let project: [URL] = searchPath(from: first.deletingLastPathComponent()).compactMap(projectFile)
        let stamp: URL = output.appending(path: "stamp")
        if !exists(stamp) { try Data().write(to: stamp) }
        var arguments: [String] =
            options("--output", [output]) + options("--project", project) + options("--stamp", [stamp])
        arguments += options("--schema", schemas) + options("--other", others)
        var inputs: [URL] = schemas + migrations(beside: schemas) + others + folders + [stamp]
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

    /// The folders that `ProjectFile.find` looks in, which a plugin cannot import. Only the last can have a project file.
    private func searchPath(from start: URL) -> [URL] {
        Array(
            sequence(first: start.resolvingSymlinksInPath()) { folder in
                let isLast: Bool =
                    projectFile(in: folder) != nil || exists(folder.appending(path: ".git")) || folder.path == "/"
                return isLast ? nil : folder.deletingLastPathComponent()
            })
    }

    /// The tool refuses the second name, which would otherwise be passed over without a word.
    private func projectFile(in folder: URL) -> URL? {
        ["schemagen.yaml", "schemagen.yml"].map { folder.appending(path: $0) }.first(where: exists)
    }

    /// The folders in which a new project file would apply. SwiftPM runs a plugin again for a new file only if that is in a
    /// target, but a folder that is an input runs the tool. Outside git they end at the package, short of busy ones like /tmp.
    private func placesForProjectFile(above target: URL, in package: URL) -> [URL] {
        let folders: [URL] = searchPath(from: target)
        let top: String = folders.last?.path == "/" ? package.resolvingSymlinksInPath().path : ""
        return folders.dropFirst().filter { projectFile(in: $0) == nil && $0.path.hasPrefix(top) }
    }

    private func exists(_ file: URL) -> Bool { FileManager.default.fileExists(atPath: file.path) }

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
        try commands(
            for: target.displayName, files: target.inputFiles.map(\.url), watching: [],
            tool: try context.tool(named: "SchemagenGenerator").url, output: context.pluginWorkDirectoryURL)
    }
}
#endif
