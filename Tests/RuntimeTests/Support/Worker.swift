import Foundation
import SchemaTestSupport

/// A running copy of the StoreWorker program.
final class Worker {
    private let process: Process
    private let output = Pipe()
    private var data = Data()

    init(_ arguments: String...) throws {
        process = Products.process("StoreWorker", arguments)
        process.standardOutput = output
        try process.run()
    }

    var isRunning: Bool { process.isRunning }

    func awaitFirstLine() { data += output.fileHandleForReading.availableData }
    func stop() { kill(process.processIdentifier, SIGKILL) }

    /// Waits for the program to close its output, which it does only by ending.
    func lines() throws -> [String] {
        data += try output.fileHandleForReading.readToEnd() ?? Data()
        return String(decoding: data, as: UTF8.self).split(separator: "\n").map(String.init)
    }
}
