import SchemaStore

extension ModelContainer {
    /// Copies the store to a new file while others go on using it. The copy holds whole saves only, and ids from
    /// this store resolve in it.
    ///
    /// - Throws: `cannotOpen` if the file exists. A failure leaves no file behind.
    public func backUp(to url: URL) throws {
        guard url.isFileURL, !FileManager.default.fileExists(atPath: url.path) else {
            throw PersistenceError(.cannotOpen, "cannot back up to \(url.path): it exists already, or is not a file")
        }
        let partial: String = "\(url.path).\(UUID().uuidString)"
        defer { try? FileManager.default.removeItem(atPath: partial) }
        try store.withSession { try $0.copyStore(to: partial) }
        try translatingErrors { try FileManager.default.moveItem(atPath: partial, toPath: url.path) }
    }

    /// Reads the whole store, and lists what is damaged or breaks the schema: tables, values, links and counts.
    /// Only another program, or a failing disk, can cause those. Each rule is reported once, with some of its rows.
    public func checkIntegrity() throws -> [PersistenceError] {
        try store.withSession { session in
            try session.reading { _ in try IntegrityCheck(store.definition.mapping(), on: session.connection).problems()
            }
        }
    }
}
