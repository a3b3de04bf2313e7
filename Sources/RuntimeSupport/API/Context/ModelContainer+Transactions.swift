extension ModelContainer {
    /// Runs work in a new context, as one transaction. No other writer comes between what it reads and what it writes.
    ///
    /// ```swift
    /// let isAdded = try await container.write { context in
    ///     guard try context.count(Author.all) < 100 else { return false }
    ///     context.insert(Author(name: "Ursula"))
    ///     return true
    /// }
    /// ```
    ///
    /// The changes are committed when `work` returns. Inside it, `save()` only validates them and gives new objects their
    /// ids. The task is suspended while it waits for other writers, and `work` runs off the caller's actor.
    ///
    /// On PostgreSQL several run at once, and one that has lost to another runs again. So `work` should change nothing but the store.
    ///
    /// - Throws: What `work` or `ModelContext.save()` throws, or `CancellationError` if the task is cancelled before the
    ///   commit. All the changes are then taken back, inner saves included.
    @discardableResult
    public func write<Result: Sendable>(
        isolation: isolated (any Actor)? = #isolation, _ work: @Sendable (ModelContext) throws -> Result
    ) async throws -> Result {
        let result: Locked<Result?> = Locked(nil)
        try await write(once: nil, isolation: isolation) { context in try result.withLock { $0 = try work(context) } }
        return result.withLock { $0.unsafelyUnwrapped }
    }

    /// Runs work as one transaction on this thread, which is blocked while it waits for other writers.
    ///
    /// - Throws: What `work` or `ModelContext.save()` throws. All the changes are then taken back.
    @discardableResult
    @available(
        *, noasync,
        message:
            "it blocks. To await it, capture and return only Sendable values, such as a persistentID. In main.swift, await it inside an async function"
    )
    public func write<Result>(_ work: (ModelContext) throws -> Result) throws -> Result {
        var result: Result?
        try write(once: nil) { result = try work($0) }
        return result.unsafelyUnwrapped
    }

    /// Runs a `write` unless the store has already taken one of this name, in any launch or process.
    ///
    /// ```swift
    /// try await container.runOnce("seed-authors") { context in
    ///     for name in ["Ursula", "Octavia"] { context.insert(Author(name: name)) }
    /// }
    /// ```
    ///
    /// - Returns: Whether `work` ran.
    /// - Throws: What `write` throws. The name is then not recorded, so the next call tries again.
    @discardableResult
    public func runOnce(
        _ name: String, isolation: isolated (any Actor)? = #isolation, _ work: @Sendable (ModelContext) throws -> Void
    ) async throws -> Bool {
        let isDone: Locked<Bool> = Locked(false)
        try await database.readers.run(isCancellable: true, isolation: isolation) { [store] _ in
            try isDone.withLock { $0 = try store.hasRun(name) }
        }
        if isDone.withLock({ $0 }) { return false }
        return try await write(once: name, isolation: isolation, work)
    }

    /// Runs a `write` on this thread, unless the store has already taken one of this name.
    ///
    /// - Returns: Whether `work` ran.
    @discardableResult
    @available(
        *, noasync,
        message:
            "it blocks. To await it, capture and return only Sendable values, such as a persistentID. In main.swift, await it inside an async function"
    )
    public func runOnce(_ name: String, _ work: (ModelContext) throws -> Void) throws -> Bool {
        try !store.hasRun(name) && write(once: name, work)
    }

    /// Runs work in a new context that sees one state of the store throughout, lazy loads included. Writers go on.
    ///
    /// ```swift
    /// let counts = try await container.read { context in
    ///     try context.fetch(Author.all).map(\.books.count)
    /// }
    /// ```
    ///
    /// - Throws: What `work` throws; `readOnly` if it saves or leaves unsaved changes; the failure of a lazy load; or
    ///   `CancellationError` if the task is cancelled before `work` starts.
    public func read<Result: Sendable>(
        isolation: isolated (any Actor)? = #isolation, _ work: @Sendable (ModelContext) throws -> Result
    ) async throws -> Result {
        let result: Locked<Result?> = Locked(nil)
        withAutosave { $0.endTurn() }
        try await database.readers.run(isCancellable: true, isolation: isolation) { _ in
            try Task.checkCancellation()
            try Transaction(on: self).read { context in try result.withLock { $0 = try work(context) } }
        }
        return result.withLock { $0.unsafelyUnwrapped }
    }

    /// Runs work on this thread, in a new context that sees one state of the store throughout.
    ///
    /// - Throws: What `work` throws; `readOnly` if it saves or leaves unsaved changes; or the failure of a lazy load.
    @available(
        *, noasync,
        message:
            "it blocks. To await it, capture and return only Sendable values, such as a persistentID. In main.swift, await it inside an async function"
    )
    public func read<Result>(_ work: (ModelContext) throws -> Result) throws -> Result {
        var result: Result?
        withAutosave { $0.endTurn() }
        try Transaction(on: self).read { result = try work($0) }
        return result.unsafelyUnwrapped
    }

    /// Runs work in a new context, off the caller's actor, and saves it unless the work throws. Unlike `write`, it keeps
    /// no other writer waiting while it runs, and each `save()` inside it is final.
    ///
    /// ```swift
    /// let count = try await container.withBackgroundContext { try $0.delete(Book.where { $0.author == nil }) }
    /// ```
    ///
    /// - Throws: What `work` throws, or what `ModelContext.save()` does. Unsaved changes are then discarded.
    public func withBackgroundContext<Result: Sendable>(
        isolation: isolated (any Actor)? = #isolation, _ work: @Sendable (ModelContext) throws -> Result
    ) async throws -> Result {
        let result: Locked<Result?> = Locked(nil)
        try await inBackground(isolation: isolation) { context in try result.withLock { $0 = try work(context) } }
        return result.withLock { $0.unsafelyUnwrapped }
    }

    private func inBackground(isolation: isolated (any Actor)?, _ work: @Sendable (ModelContext) throws -> Void)
        async throws
    {
        let unsaved: Locked<ModelContext?> = Locked(nil)
        withAutosave { $0.endTurn() }
        try await database.workers.run(isCancellable: false, isolation: isolation) { _ in
            let context = ModelContext(self)
            try work(context)
            if context.hasChanges { unsaved.withLock { $0 = context } } else { try context.save() }
        }
        guard unsaved.withLock({ $0 != nil }) else { return }
        let wait = LockWait()
        try await database.writers.turnstile.run(isCancellable: false, isolation: isolation) { ticket in
            guard let context = unsaved.withLock({ $0.take() }) else { return }
            try context.graph.access.inTurn(ticket, of: database, as: .whole(wait), context.save)
        }
    }

    @discardableResult
    private func write(
        once name: String?, isolation: isolated (any Actor)?, _ work: @Sendable (ModelContext) throws -> Void
    ) async throws -> Bool {
        let (wait, hasRun): (LockWait, Locked<Bool>) = (LockWait(isCancellable: true), Locked(false))
        withAutosave { $0.endTurn() }
        try await database.writers.turnstile.run(isCancellable: true, isolation: isolation) { ticket in
            try hasRun.withLock { $0 = try Transaction.write(on: self, in: ticket, waiting: wait, once: name, work) }
        }
        return hasRun.withLock { $0 }
    }

    @discardableResult
    private func write(once name: String?, _ work: (ModelContext) throws -> Void) throws -> Bool {
        let wait = LockWait()
        var main: (autosave: Autosave, mark: Autosave.Mark)?
        withAutosave {
            // What the autosave cannot save, it shows in `saveError`.
            try? $0.saveNow()
            main = ($0, $0.mark)
        }
        let hasRun: Bool
        do {
            hasRun = try Transaction.write(on: self, in: database.writers.enter(), waiting: wait, once: name, work)
        } catch {
            if let main { main.autosave.withholdEdits(since: main.mark) }
            throw error
        }
        main?.autosave.follow()
        return hasRun
    }
}
