import Foundation
import SchemaIR

/// The editor's end of the connection. Any thread may send to it.
final class Client: Sendable {
    private let output: FileHandle
    private let lock: NSLock = NSLock()

    init(_ output: FileHandle) { self.output = output }

    func respond(to id: JSON, with result: JSON) { send(["id": id, "result": result]) }

    func respond(to id: JSON, with error: ResponseError) {
        send(["id": id, "error": JSON(["code": .integer(error.code.rawValue), "message": .string(error.message)])])
    }

    func notify(_ method: String, _ params: JSON) { send(["method": .string(method), "params": params]) }

    /// For a request whose answer makes no difference.
    func request(_ method: String, _ params: JSON) {
        send(["id": .string(method), "method": .string(method), "params": params])
    }

    /// Writes a line to the editor's log.
    func log(error message: String) {
        notify("window/logMessage", JSON(["type": .integer(1), "message": .string(message)]))
    }

    private func send(_ members: KeyValuePairs<String, JSON>) {
        let all: [JSON.Member] = [JSON.Member("jsonrpc", .string("2.0"))] + members.map { JSON.Member($0, $1) }
        let body: String = JSON.object(all).text
        // An editor that no longer reads has closed the input too, which ends the server.
        lock.withLock { try? output.write(contentsOf: Data("Content-Length: \(body.utf8.count)\r\n\r\n\(body)".utf8)) }
    }
}

/// Why a message has no result.
struct ResponseError: Error {
    enum Code: Int {
        case parseError = -32700
        case invalidRequest = -32600
        case methodNotFound = -32601
        case invalidParams = -32602
        case serverNotInitialized = -32002
        case contentModified = -32801
        case requestFailed = -32803
    }

    let code: Code
    let message: String

    init(_ code: Code, _ message: String) { (self.code, self.message) = (code, message) }
}
