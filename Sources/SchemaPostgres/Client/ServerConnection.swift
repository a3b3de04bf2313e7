import SchemagenCPostgres

/// One connection to a server, for one thread at a time.
///
/// Statements go in *flights*. All of a flight is sent before any answer is read, so it costs one round trip. Once a
/// statement fails the server skips the rest, which is how a check keeps the COMMIT behind it from running.
package final class ServerConnection {
    private static let preparedLimit: Int = 500

    package let address: ServerAddress
    /// Whether it has a server process to itself. Behind a pooler, nothing may outlast a transaction.
    package private(set) var isDirect: Bool = false
    /// Whether statements are kept prepared.
    package var prepares: Bool = false
    /// How long the server may stay silent during a flight.
    package var patience: Duration?
    /// Called with the text of each statement as it is sent.
    package var trace: (@Sendable (String) -> Void)?

    private let handle: OpaquePointer
    private var isLost: Bool = false
    private var answeredAt: ContinuousClock.Instant = .now
    /// The names of the prepared statements, by their text.
    private var prepared: [String: String] = [:]
    private var preparedCount: Int = 0
    /// For each answer that is still to be read, the text that it prepares, or nil if it is a statement's.
    private var awaited: [String?] = []

    /// Throws `connectionFailed`.
    package init(_ address: ServerAddress, timeout: Duration = .seconds(10)) throws {
        _ = try address.options()
        // The address overrules what stands before it.
        let options: KeyValuePairs<String, String> = [
            "connect_timeout": String(min(max(2, timeout.components.seconds), 1 << 20)), "keepalives_idle": "20",
            "keepalives_interval": "5", "keepalives_count": "3", "fallback_application_name": "schemagen",
            "dbname": address.text, "client_encoding": "UTF8",
        ]
        let texts: [UnsafeMutablePointer<CChar>?] = (options.map(\.key) + options.map(\.value)).map { strdup($0) }
        defer { for text in texts { free(text) } }
        let pointers: [UnsafePointer<CChar>?] = texts.map { UnsafePointer($0) }
        guard
            let handle = PQconnectdbParams(
                pointers.prefix(options.count) + [nil], pointers.suffix(options.count) + [nil], 1)
        else { throw StoreError(.connectionFailed, "there is no memory for a connection") }
        (self.handle, self.address, patience) = (handle, address, timeout)

        guard PQstatus(handle) == CONNECTION_OK, PQsetnonblocking(handle, 1) == 0, PQenterPipelineMode(handle) == 1
        else {
            throw StoreError(.connectionFailed, "cannot connect to \(address): \(lastFailure)")
        }
        // A notice may quote a value, and libpq would print it.
        PQsetNoticeReceiver(handle, { _, _ in }, nil)
        do { try checkServer() } catch { throw StoreError(server: error) ?? error }
        (prepares, patience) = (isDirect, nil)
    }

    deinit { PQfinish(handle) }

    private func checkServer() throws {
        let facts: ResultRows = try rows(
            "SELECT pg_backend_pid(), current_setting('server_version_num')::int, current_setting('server_encoding')")
        guard facts.integer(0, 1) >= 150_000, facts.text(0, 2) == "UTF8" else {
            throw StoreError(.cannotOpen, "\(address) must be a UTF8 database on PostgreSQL 15 or later")
        }
        isDirect = facts.integer(0, 0) == PQbackendPID(handle)
    }

    package var isInTransaction: Bool { !isLost && PQtransactionStatus(handle) != PQTRANS_IDLE }

    /// Whether a failure has left a transaction that can only be rolled back.
    package var hasFailed: Bool { !isLost && PQtransactionStatus(handle) == PQTRANS_INERROR }

    /// Whether it can start a transaction. A server writes to an idle connection only to end it.
    package func isReady() -> Bool {
        if !awaited.isEmpty { _ = try? receive(isCancellable: false) }
        var descriptor = pollfd(fd: PQsocket(handle), events: Int16(POLLIN), revents: 0)
        // A tight loop of calls does not ask each time. If the connection is gone after all, the call is repeated on another.
        return !isLost && !isInTransaction
            && (answeredAt.duration(to: .now) < .microseconds(100) || poll(&descriptor, 1, 0) == 0)
    }

    /// Runs one flight, and gives each statement's rows.
    ///
    /// - Throws: What a command's `read` throws or its `explain` gives; `ServerError`; `ConnectionLoss`; or
    ///   `CancellationError` if it `isCancellable` and the task is cancelled, which ends the connection.
    @discardableResult
    package func run(_ commands: [Command], isCancellable: Bool = false) throws -> [ResultRows] {
        try send(commands)
        let (results, failure): ([ResultRows], ServerError?) = try receive(isCancellable: isCancellable)
        answeredAt = .now
        for offset in results.indices { try commands[offset].read?(results[offset]) }
        guard let failure else { return results }
        // A statement outside a transaction may fail only as it is committed.
        throw commands[min(results.count, commands.count - 1)].explain?(failure) ?? failure
    }

    /// Runs one statement, which is not kept prepared.
    @discardableResult
    package func rows(_ sql: ServerSQL) throws -> ResultRows { try run([Command(sql, isReusable: false)])[0] }

    /// Rolls back whatever is open, and leaves the answer for the next use to read.
    package func endTransaction() {
        guard isInTransaction, awaited.isEmpty else { return }
        try? send([Command("ROLLBACK", isReusable: false)])
        if PQflush(handle) != 0 { isLost = true }
    }

    private func send(_ commands: [Command]) throws {
        if !awaited.isEmpty { _ = try receive(isCancellable: false) }
        guard !isLost else { throw ConnectionLoss(cause: "the connection to \(address) was lost") }
        guard commands.indices.allSatisfy({ commands[$0].sql.parameters.count <= UInt16.max }) else {
            throw StoreError(.postgres, "a statement has more than 65,535 values. For many values, use isIn")
        }
        if prepared.count >= ServerConnection.preparedLimit, !isInTransaction {
            prepared = [:]
            try rows("DEALLOCATE ALL")
        }
        for offset in commands.indices {
            trace?(commands[offset].sql.numbered)
            guard send(commands[offset].sql, isPrepared: prepares && commands[offset].isReusable) else { throw lose() }
        }
        guard PQpipelineSync(handle) == 1 else { throw lose() }
    }

    private func send(_ sql: ServerSQL, isPrepared: Bool) -> Bool {
        let parameters: [Parameter] = sql.parameters
        let count = Int32(parameters.count)
        var name: String? = isPrepared ? prepared[sql.text] : nil
        if name == nil, isPrepared {
            preparedCount += 1
            name = "schemagen\(preparedCount)"
            prepared[sql.text] = name
            awaited.append(sql.text)
            guard PQsendPrepare(handle, name, sql.numbered, count, parameters.map(\.type)) == 1 else {
                return false
            }
        }
        awaited.append(nil)
        return parameters.withPointers { values, lengths, formats in
            if let name { return PQsendQueryPrepared(handle, name, count, values, lengths, formats, 1) == 1 }
            return PQsendQueryParams(
                handle, sql.numbered, count, parameters.map(\.type), values, lengths, formats, 1) == 1
        }
    }

    private func receive(isCancellable: Bool) throws -> ([ResultRows], ServerError?) {
        defer { awaited.removeAll(keepingCapacity: true) }
        var (results, failure): ([ResultRows], ServerError?) = ([], nil)
        results.reserveCapacity(awaited.count)
        var answered: Int = 0
        while true {
            while PQisBusy(handle) == 1 { try wait(isCancellable: isCancellable) }
            guard let result = PQgetResult(handle) else {
                guard PQstatus(handle) == CONNECTION_OK else { throw lose() }
                continue
            }
            let status: ExecStatusType = PQresultStatus(result)
            let preparing: String? = answered < awaited.count ? awaited[answered] : nil
            answered += 1
            if status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_EMPTY_QUERY {
                if preparing == nil { results.append(ResultRows(result)) } else { PQclear(result) }
                continue
            }
            defer { PQclear(result) }
            if status == PGRES_PIPELINE_SYNC { return (results, failure) }
            if let preparing { prepared[preparing] = nil }
            if status == PGRES_PIPELINE_ABORTED { continue }
            // Any other status is that of a COPY, which no flight can carry on.
            let error = ServerError(result)
            guard status == PGRES_FATAL_ERROR, !error.isFatal else {
                throw lose(error.code == "08006" ? nil : error.cause, isTimeout: error.code == "25P03")
            }
            failure = failure ?? error
        }
    }

    /// Sends what it can, and returns once more has been read. Blocking in either direction could deadlock a large flight.
    private func wait(isCancellable: Bool) throws {
        var silence: Duration = .zero
        while true {
            let unsent: Int32 = PQflush(handle)
            guard unsent >= 0 else { throw lose() }
            // A flush may have read the answer.
            if PQisBusy(handle) == 0 { return }
            var descriptor = pollfd(
                fd: PQsocket(handle), events: Int16(unsent == 0 ? POLLIN : POLLIN | POLLOUT), revents: 0)
            let ready: Int32 = poll(&descriptor, 1, 50)
            if ready > 0 {
                guard PQconsumeInput(handle) == 1 else { throw lose() }
                return
            }
            if ready == 0 { silence += .milliseconds(50) }
            if isCancellable, Task.isCancelled {
                cancel()
                throw CancellationError()
            }
            if let patience, silence > patience { throw lose("the server has stopped answering", isTimeout: true) }
        }
    }

    /// The request may arrive late and hit another statement, so the connection is not used again.
    private func cancel() {
        isLost = true
        guard let request = PQgetCancel(handle) else { return }
        defer { PQfreeCancel(request) }
        var reason: [CChar] = Array(repeating: 0, count: 256)
        PQcancel(request, &reason, 256)
    }

    private func lose(_ cause: String? = nil, isTimeout: Bool = false) -> ConnectionLoss {
        isLost = true
        awaited = []
        return ConnectionLoss(
            cause: "the connection to \(address) was lost" + (cause.map { ": " + $0 } ?? ""), isTimeout: isTimeout)
    }

    private var lastFailure: String {
        String(cString: PQerrorMessage(handle)).split(separator: "\n").filter { !$0.hasPrefix("\t") }.joined(
            separator: "; ")
    }
}
