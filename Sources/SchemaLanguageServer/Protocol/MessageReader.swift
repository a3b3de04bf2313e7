import Foundation
import SchemaIR

/// Cuts a stream into messages, each a `Content-Length` header, a blank line and that many bytes of JSON.
///
/// After a wrong length or a missing header, it finds its place again at the next `Content-Length`.
struct MessageReader {
    /// Four times the largest schema file, which leaves room for JSON's escapes.
    static let sizeLimit: Int = 128 * 1024 * 1024
    private static let header: [UInt8] = Array("content-length:".utf8)
    /// Only the end of a longer line can hold a header.
    private static let lineLimit: Int = 1024

    private let input: FileHandle
    private var buffer: ArraySlice<UInt8> = []
    /// Whether the last thing read was a fault. What is left of that message needs no error of its own.
    private var isLost: Bool = false

    init(_ input: FileHandle) { self.input = input }

    /// The next message, or nil at the end of the input.
    mutating func next() throws(ResponseError) -> JSON? {
        guard let length = try readHeaders() else { return nil }
        while buffer.count < length { guard fill() else { return nil } }
        let body: ArraySlice<UInt8> = buffer.prefix(length)
        do {
            let message = try JSON(parsing: String(decoding: body, as: UTF8.self))
            buffer = buffer.dropFirst(length)
            isLost = false
            return message
        } catch {
            // The body stays in the buffer: if its length was too great, the next message starts inside it.
            isLost = true
            throw ResponseError(.parseError, error.description)
        }
    }

    private mutating func readHeaders() throws(ResponseError) -> Int? {
        var length: Int?
        while let line = readLine() {
            if let name = line.map(MessageReader.lowercased).ranges(of: MessageReader.header).last {
                let digits: String = String(decoding: line.dropFirst(name.upperBound), as: UTF8.self)
                length = Int(digits.trimmingCharacters(in: .whitespaces))
                guard (0...MessageReader.sizeLimit).contains(length ?? -1) else {
                    isLost = true
                    throw ResponseError(
                        .parseError, "Content-Length must be a number of bytes, at most \(MessageReader.sizeLimit)")
                }
            } else if line.isEmpty, let length {
                return length
            } else if length == nil, !isLost, line.first == UInt8(ascii: "{") || line.first == UInt8(ascii: "[") {
                isLost = true
                throw ResponseError(.parseError, "a message must start with a Content-Length header")
            }
        }
        return nil
    }

    private mutating func readLine() -> ArraySlice<UInt8>? {
        while true {
            if let end = buffer.firstIndex(of: UInt8(ascii: "\n")) {
                defer { buffer = buffer[(end + 1)...] }
                let line: ArraySlice<UInt8> = MessageReader.shortened(buffer[..<end])
                return line.last == UInt8(ascii: "\r") ? line.dropLast() : line
            }
            buffer = MessageReader.shortened(buffer)
            guard fill() else { return nil }
        }
    }

    private mutating func fill() -> Bool {
        let data: Data = input.availableData
        buffer += data
        return !data.isEmpty
    }

    private static func shortened(_ line: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        line.count > lineLimit ? line.prefix(1) + line.suffix(lineLimit - 1) : line
    }

    private static func lowercased(_ byte: UInt8) -> UInt8 { (0x41...0x5A).contains(byte) ? byte | 0x20 : byte }
}
