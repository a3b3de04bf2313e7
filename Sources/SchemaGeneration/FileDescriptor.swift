import SchemaCompiler

#if canImport(Darwin)
import Darwin
#elseif canImport(Musl)
import Musl
#else
import Glibc
#endif

/// An open file. `FileHandle` would bring all of Foundation into the plugin's tool, and so into every first build.
package struct FileDescriptor {
    private let number: Int32

    package init(_ number: Int32) { self.number = number }

    /// Returns once a file's contents are on the disk.
    static func synchronize(fileAt path: String) throws(FileError) {
        let number: Int32 = open(path, O_WRONLY)
        guard number >= 0 else { throw FileError.last }
        defer { close(number) }
        guard fsync(number) == 0 else { throw FileError.last }
    }

    package func write(_ text: String) throws(FileError) {
        var rest: ArraySlice<UInt8> = ArraySlice(text.utf8)
        while !rest.isEmpty {
            let count: Int = writeSome(of: rest, to: number)
            guard count >= 0 || errno == EINTR else { throw FileError.last }
            rest = rest.dropFirst(max(count, 0))
        }
    }
}

private func writeSome(of bytes: ArraySlice<UInt8>, to number: Int32) -> Int {
    bytes.withUnsafeBytes { write(number, $0.baseAddress, $0.count) }
}

extension FileError {
    /// Why the last call of the C library failed.
    static var last: FileError { FileError(String(cString: strerror(errno))) }
}
