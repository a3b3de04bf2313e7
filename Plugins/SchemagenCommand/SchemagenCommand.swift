import Foundation
import PackagePlugin

/// Runs the command-line tool, so that nothing needs installing.
///
/// This is the source of two plugins. SwiftPM asks for a declared permission on every run, even on Linux, which has no
/// sandbox, and even for a command that only reads. So `schemagen` declares none. `schemagen-write` declares one, so
/// that a terminal on macOS asks for it, and because Xcode has no other way to grant it.
@main
struct SchemagenCommand: CommandPlugin {
    func performCommand(context: PluginContext, arguments: [String]) throws {
        // SwiftPM starts a plugin in the folder where the command was typed.
        var (status, messages) = try run(context.tool(named: "schemagen").url, with: arguments)
        if status == 2, !FileManager.default.isWritableFile(atPath: context.package.directoryURL.path) {
            messages +=
                "note: this plugin cannot write in the package. For a command that writes, use "
                + "'swift package schemagen-write', or add --allow-writing-to-package-directory\n"
        }
        // SwiftPM sends all that a plugin prints to standard output, where a message would spoil `diagram > FILE`.
        // Only progress and diagnostics go to standard error.
        if !messages.isEmpty { Diagnostics.progress("\n" + messages.dropLast(messages.hasSuffix("\n") ? 1 : 0)) }
        report(status)
    }

    /// The tool's results go to standard output as they come. Its messages, which are its standard error, are returned.
    private func run(_ tool: URL, with arguments: [String], in folder: URL? = nil) throws -> (
        status: Int32, messages: String
    ) {
        let words: [String] = withoutHostOptions(arguments)
        guard words != ["lsp"], words != ["lsp", "--stdio"] else {
            return (
                1, "A plugin has no standard input, so it cannot serve an editor. Have that run: \(tool.path) lsp\n"
            )
        }
        let (process, errors) = (Process(), Pipe())
        process.executableURL = tool
        process.arguments = words
        if let folder { process.currentDirectoryURL = folder }
        // The plugin's own descriptor 0 is its line to SwiftPM.
        process.standardInput = FileHandle.nullDevice
        process.standardError = errors
        try process.run()
        let relays: [any DispatchSourceSignal] = [SIGINT, SIGTERM, SIGHUP].map {
            relay($0, to: process.processIdentifier)
        }
        defer { for relay in relays { relay.cancel() } }
        let messages: Data = try errors.fileHandleForReading.readToEnd() ?? Data()
        process.waitUntilExit()
        return (
            process.terminationStatus + (process.terminationReason == .uncaughtSignal ? 128 : 0),
            String(decoding: messages, as: UTF8.self)
        )
    }

    /// SwiftPM obeys its sandbox's options after the plugin's name too, and then passes them on. Xcode adds a `--target`
    /// for each target that is ticked in its dialogue.
    private func withoutHostOptions(_ arguments: [String]) -> [String] {
        let flags: [String] = ["--allow-writing-to-package-directory", "--disable-sandbox"]
        let options: [String] = ["--allow-writing-to-directory", "--target"]
        var words: [String] = []
        var rest: ArraySlice<String> = arguments[...]
        while rest.first != "--", let word = rest.popFirst() {
            if options.contains(word) {
                rest = rest.dropFirst()
            } else if !flags.contains(word), !options.contains(where: { word.hasPrefix($0 + "=") }) {
                words.append(word)
            }
        }
        return words + rest
    }

    /// The tool is in a process group of its own, which Ctrl-C does not reach.
    private func relay(_ number: Int32, to tool: pid_t) -> any DispatchSourceSignal {
        signal(number, SIG_IGN)
        let source: any DispatchSourceSignal = DispatchSource.makeSignalSource(signal: number, queue: .global())
        source.setEventHandler { kill(tool, number) }
        source.resume()
        return source
    }

    /// SwiftPM exits with 1 after any error, so the message gives the tool's own status.
    private func report(_ status: Int32) {
        if status != 0 { Diagnostics.error("schemagen exited with status \(status)") }
    }
}

#if canImport(XcodeProjectPlugin)
import XcodeProjectPlugin

extension SchemagenCommand: XcodeCommandPlugin {
    func performCommand(context: XcodePluginContext, arguments: [String]) throws {
        let (status, messages) = try run(
            context.tool(named: "schemagen").url, with: arguments, in: context.xcodeProject.directoryURL)
        print(messages, terminator: "")
        report(status)
    }
}
#endif
