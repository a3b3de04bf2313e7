import SchemaIR

/// A file's bytes, under the path by which diagnostics name it.
package final class SourceFile: Sendable {
    package let path: String
    package let bytes: [UInt8]
    /// False for a file of a git revision, whose `path` also names the revision.
    package let isOnDisk: Bool

    package init(path: String, bytes: [UInt8], isOnDisk: Bool = true) {
        self.isOnDisk = isOnDisk
        self.path = path
        self.bytes = bytes
    }

    package convenience init(path: String, text: String) { self.init(path: path, bytes: Array(text.utf8)) }

    /// Reads at most one byte more than the size limit, which is enough for the YAML reader to refuse the file.
    package convenience init(contentsOf path: String) throws(FileError) {
        do {
            let data: Data = try Data(contentsOf: URL(fileURLWithPath: path), options: .mappedIfSafe)
            self.init(path: path, bytes: [UInt8](data.prefix(Limits.fileSize + 1)))
        } catch {
            throw FileError("cannot read", path, because: error)
        }
    }

    package var start: SourcePosition { SourcePosition(file: self, line: 1, column: 1) }

    /// The file's lines, broken where YAML breaks them.
    package func lines() -> [String] {
        var scalars: Substring.UnicodeScalarView = String(decoding: bytes, as: UTF8.self)[...].unicodeScalars
        if scalars.first == "\u{FEFF}" { scalars.removeFirst() }
        var lines: [String] = [""]
        var previous: Unicode.Scalar = " "
        for scalar in scalars {
            switch scalar {
            case "\n" where previous == "\r": break
            case "\n", "\r", "\u{85}", "\u{2028}", "\u{2029}": lines.append("")
            default: lines[lines.count - 1].unicodeScalars.append(scalar)
            }
            previous = scalar
        }
        return lines
    }

    /// The position of the byte at an offset.
    func position(atByte offset: Int) -> SourcePosition {
        let before: [String] = SourceFile(path: path, bytes: Array(bytes.prefix(offset))).lines()
        return SourcePosition(file: self, line: before.count, column: (before.last?.unicodeScalars.count ?? 0) + 1)
    }
}

/// A place in a file. Lines and columns count from 1, and a column counts Unicode scalars.
package struct SourcePosition: Hashable, Comparable, Sendable, CustomStringConvertible {
    package let file: SourceFile
    package let line: Int
    package let column: Int

    package init(file: SourceFile, line: Int, column: Int) {
        self.file = file
        self.line = line
        self.column = column
    }

    package var description: String { "\(file.path):\(line):\(column)" }

    package static func == (left: SourcePosition, right: SourcePosition) -> Bool {
        left.line == right.line && left.column == right.column && left.file.path == right.file.path
    }

    package static func < (left: SourcePosition, right: SourcePosition) -> Bool {
        (left.file.path, left.line, left.column) < (right.file.path, right.line, right.column)
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(line)
        hasher.combine(column)
    }
}
