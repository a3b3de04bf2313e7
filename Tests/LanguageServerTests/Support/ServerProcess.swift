import Foundation
import SchemaIR
import SchemaTestSupport
import Testing

/// `schemagen lsp`, on real pipes. Its framing is read strictly, so a stray byte on standard output fails a test.
final class ServerProcess {
    struct Failure: Error {
        let reason: String
    }

    private let process: Process
    private let input = Pipe()
    private let output = Pipe()
    private var buffer = Data()

    init(arguments: [String] = []) throws {
        signal(SIGPIPE, SIG_IGN)
        process = Products.process("schemagen", ["lsp"] + arguments)
        (process.standardInput, process.standardOutput) = (input, output)
        try process.run()
    }

    deinit { _ = status() }

    /// Closes its input, and waits for it to end.
    func status() -> Int32 {
        try? input.fileHandleForWriting.close()
        _ = try? output.fileHandleForReading.readToEnd()
        process.waitUntilExit()
        return process.terminationStatus
    }

    func write(_ bytes: some Sequence<UInt8>) throws { try input.fileHandleForWriting.write(contentsOf: Data(bytes)) }

    func send(_ body: String) throws { try write("Content-Length: \(body.utf8.count)\r\n\r\n\(body)".utf8) }

    func receive() throws -> JSON {
        while true {
            if let gap = buffer.firstRange(of: Data("\r\n\r\n".utf8)) {
                let header = String(decoding: buffer[..<gap.lowerBound], as: UTF8.self)
                let length = try #require(
                    header.wholeMatch(of: /Content-Length: (\d+)/).flatMap { Int($0.1) }, "\(header)")
                if buffer[gap.upperBound...].count >= length {
                    let body = try #require(String(data: buffer[gap.upperBound...].prefix(length), encoding: .utf8))
                    buffer = Data(buffer[gap.upperBound...].dropFirst(length))
                    return try JSON(parsing: body)
                }
            }
            var watched = pollfd(fd: output.fileHandleForReading.fileDescriptor, events: Int16(POLLIN), revents: 0)
            let ready = poll(&watched, 1, 300_000)
            if ready < 0 { continue }
            guard ready == 1 else { throw Failure(reason: "the server is silent") }
            let data = output.fileHandleForReading.availableData
            guard !data.isEmpty else { throw Failure(reason: "the server has ended") }
            buffer += data
        }
    }
}

extension JSON {
    /// A member by a path such as `range.start.line`, or null.
    func at(_ path: String) -> JSON { path.split(separator: ".").reduce(self) { $0[String($1)] ?? .null } }

    var integer: Int? { number.flatMap { Int($0) } }
    var list: [JSON] { elements ?? [] }
}
