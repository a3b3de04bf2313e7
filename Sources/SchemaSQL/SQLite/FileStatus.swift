import SchemagenCSQLite

/// What the file system says of a file. Asking opens nothing, since closing a database's file would drop the locks
/// that the process holds on it.
package struct FileStatus: Equatable {
    /// Tells the file from any other that is still open.
    package let number: UInt64
    package let size: Int64
    private let seconds: Int64
    private let nanoseconds: Int64

    /// Nil if there is no such file.
    package init?(_ path: String) {
        let status: schemagen_file_status = schemagen_stat(path)
        guard status.number != 0 else { return nil }
        (number, size, seconds, nanoseconds) = (status.number, status.size, status.seconds, status.nanoseconds)
    }
}
