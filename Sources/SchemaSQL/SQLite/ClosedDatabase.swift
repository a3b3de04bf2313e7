import SchemagenCSQLite

/// A database in WAL mode that no program has open, so that its one file is the whole of it.
///
/// SQLite wants `-wal` and `-shm` files even to read such a database. It cannot make them in a read-only folder, Apple's
/// build does not make them for a reader, and in an app's bundle they would break the signature. So the file is opened
/// as `immutable`, which needs neither. That also takes no lock, and it falls to this type to notice a writer.
package struct ClosedDatabase {
    /// Where the header says whether the database has a write-ahead log.
    private static let journalFormatOffset: sqlite3_int64 = 19

    private let path: String
    private let status: FileStatus

    /// Takes a connection that has read nothing yet. It is nil for any other kind of database.
    init?(_ handle: OpaquePointer) {
        // SQLite has followed any symbolic link.
        path = String(cString: sqlite3_db_filename(handle, "main"))
        var file: UnsafeMutablePointer<sqlite3_file>?
        var format: UInt8 = 0
        sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, &file)
        _ = file?.pointee.pMethods?.pointee.xRead(file, &format, 1, ClosedDatabase.journalFormatOffset)
        guard format == 2, let status = FileStatus(path) else { return nil }
        self.status = status
        if hasLog { return nil }
    }

    var uri: String {
        let escapes: [Unicode.Scalar: String] = ["%": "%25", "?": "%3F", "#": "%23"]
        return "file://" + path.unicodeScalars.map { escapes[$0] ?? String($0) }.joined() + "?immutable=1"
    }

    /// Whether some program has the database open, or has left commits beside it.
    package var hasLog: Bool {
        FileStatus(path + "-wal").map { $0.size > 0 || FileStatus(path + "-shm") != nil } ?? false
    }

    package var hasChanged: Bool { FileStatus(path) != status }
}
