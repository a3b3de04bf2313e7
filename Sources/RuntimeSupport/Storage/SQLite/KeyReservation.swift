import SchemaStore
import SchemagenCSQLite

/// Keeps the keys that a transaction has shown to the app from being used again, if it never commits.
///
/// A rollback takes back whatever the store says about them, and a process that is killed cannot say it again. So the
/// highest such key goes in a file beside the store, before the app sees it. Whoever gives out keys starts above that one.
/// The file is removed once the store itself has a key as high. All of this happens under the write lock.
struct KeyReservation {
    private let connection: Connection
    /// Nil for a store in memory, which no writer can reach between a rollback and `settle`.
    private let path: String?

    init(on connection: Connection, isFile: Bool) {
        self.connection = connection
        path = isFile ? String(cString: sqlite3_db_filename(connection.handle, "main")) + "-keys" : nil
    }

    /// The highest key that is reserved, or zero.
    var highest: Int64 { path.map { schemagen_read_number($0) }.flatMap { $0.isRowKey ? $0 : nil } ?? 0 }

    func reserve(through key: Int64) throws {
        guard let path, schemagen_write_number(path, key, connection.path) == 0 else { return }
        throw StoreError(schemagen_is_out_of_room(nil) == 0 ? .cannotOpen : .diskFull, "cannot write \(path)")
    }

    /// Moves the reservation into the store, once a transaction is over. If that fails, the file stays for the next one.
    func settle(through key: Int64) throws {
        let metadata = StoreMetadata(connection)
        for _ in 0..<2 {
            let isSettled: Bool = try connection.writing {
                let reserved: Int64 = max(key, highest)
                guard try metadata.highestKey() < reserved else {
                    if let path { unlink(path) }
                    return true
                }
                try metadata.set(.retiredKey, to: .integer(reserved))
                return false
            }
            if isSettled { return }
        }
    }
}
