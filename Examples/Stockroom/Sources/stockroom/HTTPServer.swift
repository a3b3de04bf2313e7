import Foundation

struct Response: Sendable {
    let status: Int
    let text: String
}

/// Just enough HTTP to try the example on one machine. A real server would use Vapor or Hummingbird.
struct HTTPServer {
    private let listener: Int32

    init(port: UInt16) throws {
        #if os(Linux)
        listener = socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
        #else
        listener = socket(AF_INET, SOCK_STREAM, 0)
        #endif
        var address = sockaddr_in()
        (address.sin_family, address.sin_port, address.sin_addr.s_addr) = (
            sa_family_t(AF_INET), port.bigEndian, inet_addr("127.0.0.1")
        )
        var size = socklen_t(MemoryLayout<sockaddr_in>.size)
        let isListening: Bool = withUnsafeMutableBytes(of: &address) { [listener] bytes in
            guard let place = bytes.baseAddress?.assumingMemoryBound(to: sockaddr.self) else { return false }
            return bind(listener, place, size) == 0 && listen(listener, 128) == 0
                && getsockname(listener, place, &size) == 0
        }
        guard isListening else { throw POSIXError(POSIXErrorCode(rawValue: errno) ?? .EIO) }
        signal(SIGPIPE, SIG_IGN)
        FileHandle.standardOutput.write(
            Data("Listening on http://127.0.0.1:\(UInt16(bigEndian: address.sin_port))\n".utf8))
    }

    /// Answers each request in a task of its own, for ever.
    func serve(_ respond: @escaping @Sendable (_ method: String, _ path: [String]) async -> Response) async {
        let requests = AsyncStream<(client: FileHandle, words: [Substring])> { continuation in
            Thread.detachNewThread { [listener] in
                while case let descriptor = accept(listener, nil, nil), descriptor >= 0 {
                    let client = FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
                    Thread.detachNewThread {
                        var bytes = [UInt8](repeating: 0, count: 8192)
                        let count: Int = max(0, read(descriptor, &bytes, bytes.count))
                        continuation.yield(
                            (
                                client,
                                String(decoding: bytes[..<count], as: UTF8.self).split(separator: " ", maxSplits: 2)
                            ))
                    }
                }
                continuation.finish()
            }
        }
        for await (client, words) in requests where words.count == 3 {
            Task {
                let path: [String] = words[1].split(separator: "/").map { $0.removingPercentEncoding ?? "" }
                let response: Response = await respond(String(words[0]), path)
                let head: String = "HTTP/1.0 \(response.status) \r\nContent-Type: text/plain; charset=utf-8\r\n\r\n"
                try? client.write(contentsOf: Data((head + response.text + "\n").utf8))
            }
        }
    }
}
