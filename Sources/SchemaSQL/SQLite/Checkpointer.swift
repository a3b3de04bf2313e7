import SchemagenCSQLite

/// Takes the place of SQLite's automatic checkpoint, which runs after a commit has given up the write lock.
///
/// Up to SQLite 3.51.2, a writer that starts the log afresh during such a checkpoint can make a later one skip commits,
/// which are then lost. That is the WAL-reset bug. Here a second connection holds the write lock meanwhile, so that no
/// thread or process can write.
final class Checkpointer {
    /// The length of the log at which SQLite itself would begin.
    private static let threshold: Int32 = 1000

    private var pages: Int32 = 0

    /// It must last as long as the connection.
    init(for handle: OpaquePointer) {
        sqlite3_wal_hook(
            handle,
            { pointer, _, _, pages in
                Unmanaged<Checkpointer>.fromOpaque(pointer.unsafelyUnwrapped).takeUnretainedValue().pages = pages
                return SQLITE_OK
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    /// Call it after a commit. If another writer is at work, or anything fails, a later commit tries again.
    func runIfDue(on connection: Connection) {
        guard pages >= Checkpointer.threshold, let lock = try? Connection(path: connection.path, mode: .readWrite)
        else {
            return
        }
        pages = 0
        sqlite3_busy_timeout(lock.handle, 0)
        _ = try? lock.writing { try connection.value("PRAGMA main.wal_checkpoint(PASSIVE)") }
    }
}
