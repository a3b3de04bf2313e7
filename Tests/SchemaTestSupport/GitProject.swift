import Foundation

/// A new git repository in a temporary folder.
package struct GitProject {
    package struct Failure: Error {
        let arguments: [String]
    }

    package let folder: TemporaryFolder

    package init() throws {
        folder = try TemporaryFolder()
        try git("init", "--quiet", "--initial-branch=main")
    }

    /// Runs git, deaf to the user's own settings.
    package func git(_ arguments: String...) throws {
        let process = Process()
        process.executableURL = URL(filePath: "/usr/bin/env")
        process.arguments =
            ["git", "-C", folder.url.path, "-c", "user.name=Test", "-c", "user.email=test@example.com"] + arguments
        process.environment = ["PATH": ProcessInfo.processInfo.environment["PATH"] ?? "", "GIT_CONFIG_NOSYSTEM": "1"]
        process.standardOutput = FileHandle.nullDevice
        try process.run()
        process.waitUntilExit()
        guard process.terminationStatus == 0 else { throw Failure(arguments: arguments) }
    }

    package func commit() throws {
        try git("add", "--all")
        try git("commit", "--quiet", "--message=Change")
    }

    /// Puts an author's decisions in the place of those of a migration file.
    package func decide(_ decisions: String, in file: String) throws {
        let text = try folder.read(file)
        try folder.write(file, text.replacing(/(?s)(\nchanges:.*?\n\n).*?\nfrom:/) { "\($0.1)\(decisions)\n\nfrom:" })
    }
}
