extension ModelContainer {
    /// Copies the store to a new file while others go on using it, making its folder if that is missing. The copy holds
    /// whole saves only, and ids from this store resolve in it.
    ///
    /// On the main actor, it first saves the edits that the main context was about to save by itself.
    ///
    /// ```swift
    /// try container.backUp(to: URL(filePath: "Backups/library.sqlite"))
    /// ```
    ///
    /// - Throws: `cannotOpen` if the file exists, or the `-wal` or `-journal` file of an earlier store does; or what that
    ///   save throws. A failure leaves no file behind.
    public func backUp(to url: URL) throws {
        let path: String = try url.storePath()
        try withAutosave { try $0.saveNow() }
        try database.store.backUp(to: path)
    }

    /// Gives the space of deleted objects back to the system. Without it, a store reuses that space and never shrinks.
    ///
    /// It rewrites the whole store while other writers wait, and needs free disk of up to twice the size that is left.
    /// On the main actor, it first saves the edits that the main context was about to save by itself.
    ///
    /// - Throws: `readOnly`, `diskFull`, or `busy` if another connection holds a lock for too long. No data is lost.
    public func compact() throws {
        try database.store.requireWritable()
        try withAutosave { try $0.saveNow() }
        let turn: Turnstile.Ticket = try database.writers.enter()
        defer { turn.leave() }
        try database.store.compact()
    }

    /// Reads the whole store, and lists what is damaged or breaks the schema: tables, values, links and counts.
    /// Only another program, or a failing disk, can cause those. Each rule is reported once, with some of its rows.
    ///
    /// ```swift
    /// for problem in try container.checkIntegrity() { print(problem.kind, problem) }
    /// ```
    public func checkIntegrity() throws -> [PersistenceError] { try database.store.checkIntegrity() }
}
