import Foundation
import SchemaLanguageServer

extension Command {
    static let lsp: Command = Command(
        name: "lsp", operands: [], summary: "Serve an editor, over the Language Server Protocol",
        details: "An editor starts it, and talks to it on standard input and output.",
        options: [Option(name: "--stdio", help: "Changes nothing; some editors always pass it")]
    ) { _, console in
        if isatty(STDIN_FILENO) == 1 { console.printError("Waiting for an editor's messages. Press Ctrl-D to leave.") }
        let wasShutDown: Bool = LanguageServer.serve(
            input: .standardInput, output: .standardOutput, version: CommandLineTool.version)
        return wasShutDown ? .success : .findings
    }
}
