import Foundation
import SchemaTestSupport

/// Stands between containers and a test's server, on a socket of its own. It sees each flight whole, and can lose it.
package final class Proxy: @unchecked Sendable {
    /// What happens to a flight.
    package enum Fate: Sendable {
        case pass
        /// The connection is cut, and the server never gets the flight.
        case cutBefore
        /// The connection is cut, and the server gets the flight only this many seconds later.
        case cutDuring(TimeInterval)
        /// The server gets it, and the connection is cut before the answer.
        case cutAfter
        /// The server never gets it, and the connection stays open.
        case swallow
    }

    private let folder: TemporaryFolder
    private let server: String
    private let listener: Int32
    private let lock = NSLock()
    private var judge: @Sendable ([String]) -> Fate = { _ in .pass }
    private var isRefusing = false
    private var seen: [[String]] = []
    private var bytesSeen = 0
    private var clients: Set<Int32> = []
    private let blanked: [String]

    /// It takes the given pieces of SQL out of every statement.
    package init(to url: String, blanking: [String] = []) throws {
        folder = try TemporaryFolder()
        server = URLComponents(string: url)!.queryItems!.first { $0.name == "host" }!.value!
        (blanked, listener) = (blanking, Proxy.open(folder.url.path) { bind($0, $1, $2) })
        listen(listener, 64)
        Thread.detachNewThread { [weak self, listener] in
            while case let client = accept(listener, nil, nil), client >= 0, let self { self.serve(client) }
        }
    }

    deinit {
        shutdown(listener, Int32(SHUT_RDWR))
        close(listener)
        cutAll()
    }

    package var url: String { "postgres://app@/app?host=\(folder.url.path)" }

    /// How much its clients have sent.
    package var byteCount: Int { lock.withLock { bytesSeen } }

    /// Decides the fate of each flight from now on, given its statements.
    package func decide(_ judge: @escaping @Sendable ([String]) -> Fate) { lock.withLock { self.judge = judge } }

    /// Has the next flight with a COMMIT that writes meet a fate. With `thenRefuses`, the server is away from then on.
    package func atNextCommit(_ fate: Fate, thenRefuses: Bool = false) {
        decide { [unowned self] statements in
            guard statements.last == "COMMIT", !statements[0].hasPrefix("BEGIN") else { return .pass }
            decide { _ in .pass }
            if thenRefuses { lock.withLock { isRefusing = true } }
            return fate
        }
    }

    /// While it is away, every connection is cut at once.
    package func setAway(_ isAway: Bool) {
        lock.withLock { isRefusing = isAway }
        if isAway { cutAll() }
    }

    /// The flights that pass while `work` runs.
    package func flights(during work: () throws -> Void) rethrows -> [[String]] {
        lock.withLock { seen = [] }
        try work()
        return lock.withLock { seen }
    }

    private func fate(of statements: [String], size: Int) -> Fate {
        lock.withLock {
            seen.append(statements)
            bytesSeen += size
            return judge
        }(statements)
    }

    private func cutAll() { lock.withLock { for client in clients { shutdown(client, Int32(SHUT_RDWR)) } } }

    private static func open(_ folder: String, _ call: (Int32, UnsafePointer<sockaddr>, socklen_t) -> Int32) -> Int32 {
        #if os(Linux)
        let descriptor = socket(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        #else
        let descriptor = socket(AF_UNIX, SOCK_STREAM, 0)
        #endif
        var address = sockaddr_un()
        address.sun_family = sa_family_t(AF_UNIX)
        withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: "\(folder)/.s.PGSQL.5432".utf8) }
        _ = withUnsafeBytes(of: address) {
            call(descriptor, $0.baseAddress!.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
        }
        return descriptor
    }

    private func serve(_ client: Int32) {
        guard lock.withLock({ !isRefusing && clients.insert(client).inserted }) else {
            close(client)
            return
        }
        let upstream = Proxy.open(server) { connect($0, $1, $2) }
        let answered = DispatchSemaphore(value: 0)
        Thread.detachNewThread {
            var buffer = [UInt8](repeating: 0, count: 1 << 16)
            while case let count = read(upstream, &buffer, buffer.count), count > 0,
                Proxy.send(Array(buffer[..<count]), to: client)
            {}
            shutdown(client, Int32(SHUT_RDWR))
            answered.signal()
        }
        Thread.detachNewThread { [weak self, blanked] in
            let isInFlight = Proxy.relay(from: client, to: upstream, blanking: blanked) {
                self?.fate(of: $0, size: $1) ?? .pass
            }
            // The first of the server's answers ends the other thread.
            if !isInFlight { shutdown(upstream, Int32(SHUT_RDWR)) }
            answered.wait()
            _ = self.map { proxy in proxy.lock.withLock { proxy.clients.remove(client) } }
            close(upstream)
            close(client)
        }
    }

    /// Returns whether it has left a flight with the server.
    private static func relay(
        from client: Int32, to upstream: Int32, blanking: [String], judge: ([String], Int) -> Fate
    ) -> Bool {
        func take(_ count: Int) -> [UInt8]? {
            var bytes = [UInt8](repeating: 0, count: count)
            return count == 0 || recv(client, &bytes, count, Int32(MSG_WAITALL)) == count ? bytes : nil
        }
        func body(after header: [UInt8]) -> [UInt8]? { take(header.suffix(4).reduce(0) { $0 << 8 | Int($1) } - 4) }
        guard let length = take(4), let startup = body(after: length), send(length + startup, to: upstream) else {
            return false
        }
        var (flight, statements, prepared): ([UInt8], [String], [String: String]) = ([], [], [:])
        while let header = take(5), var bytes = body(after: header) {
            let texts = bytes.prefix(1 << 16).split(separator: 0, maxSplits: 2, omittingEmptySubsequences: false)
                .prefix(2).map { String(decoding: $0, as: UTF8.self) }
            if header[0] == UInt8(ascii: "P") {
                prepared[texts[0]] = texts[1]
                for piece in blanking { bytes.replace(Array(piece.utf8), with: piece.utf8.map { _ in 32 }) }
            }
            if header[0] == UInt8(ascii: "B") { statements.append(prepared[texts[1]] ?? "") }
            flight += header + bytes
            guard header[0] == UInt8(ascii: "S") else { continue }
            let fate = judge(exchange(&statements, with: []), flight.count)
            switch fate {
            case .pass: _ = send(flight, to: upstream)
            case .swallow: break
            case .cutBefore: return false
            case .cutDuring, .cutAfter:
                shutdown(client, Int32(SHUT_RDWR))
                if case .cutDuring(let delay) = fate { Thread.sleep(forTimeInterval: delay) }
                return send(flight, to: upstream)
            }
            flight = []
        }
        return false
    }

    private static func send(_ bytes: [UInt8], to descriptor: Int32) -> Bool {
        var sent = 0
        while sent < bytes.count {
            let count = bytes.withUnsafeBytes {
                Foundation.send(descriptor, $0.baseAddress! + sent, $0.count - sent, Int32(MSG_NOSIGNAL))
            }
            guard count > 0 else { return false }
            sent += count
        }
        return true
    }
}
