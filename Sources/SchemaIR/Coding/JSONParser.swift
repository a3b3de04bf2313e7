/// Text that is not the JSON that was expected.
package struct MalformedJSON: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) { self.description = description }
}

extension JSON {
    package init(parsing text: String) throws(MalformedJSON) {
        var parser: JSONParser = JSONParser(bytes: Array(text.utf8))
        self = try parser.value(depth: 0)
        guard parser.peek() == nil else { throw parser.unexpected() }
    }
}

private struct JSONParser {
    /// Deep enough for real values, and shallow enough for a debug build on a 512 KB stack.
    static let depthLimit: Int = 128

    let bytes: [UInt8]
    var offset: Int = 0

    func unexpected() -> MalformedJSON { MalformedJSON("invalid JSON at byte \(offset)") }

    /// The next byte that is not white space.
    mutating func peek() -> UInt8? {
        while offset < bytes.count {
            let byte: UInt8 = bytes[offset]
            guard byte == 0x20 || byte == 0x0A || byte == 0x0D || byte == 0x09 else { return byte }
            offset += 1
        }
        return nil
    }

    mutating func value(depth: Int) throws(MalformedJSON) -> JSON {
        guard depth < JSONParser.depthLimit else {
            throw MalformedJSON("JSON nested more than \(JSONParser.depthLimit) levels deep")
        }
        if take("\"") { return .string(try restOfString()) }
        if take("{") {
            var members: [JSON.Member] = []
            while !take("}") {
                guard members.isEmpty || take(","), take("\"") else { throw unexpected() }
                let key: String = try restOfString()
                guard take(":") else { throw unexpected() }
                members.append(JSON.Member(key, try value(depth: depth + 1)))
            }
            return .object(members)
        }
        if take("[") {
            var elements: [JSON] = []
            while !take("]") {
                guard elements.isEmpty || take(",") else { throw unexpected() }
                elements.append(try value(depth: depth + 1))
            }
            return .array(elements)
        }
        if takeWord("true") { return .bool(true) }
        if takeWord("false") { return .bool(false) }
        if takeWord("null") { return .null }
        return .number(try number())
    }

    private mutating func take(_ mark: Unicode.Scalar) -> Bool { peek() != nil && takeHere(mark) }

    private mutating func takeHere(_ mark: Unicode.Scalar) -> Bool {
        guard offset < bytes.count, bytes[offset] == UInt8(ascii: mark) else { return false }
        offset += 1
        return true
    }

    private mutating func takeWord(_ word: String) -> Bool {
        guard bytes[offset...].starts(with: word.utf8) else { return false }
        offset += word.utf8.count
        return true
    }

    private mutating func digits() throws(MalformedJSON) {
        let start: Int = offset
        while offset < bytes.count, bytes[offset] >= 0x30, bytes[offset] <= 0x39 { offset += 1 }
        if offset == start { throw unexpected() }
    }

    private mutating func number() throws(MalformedJSON) -> String {
        let start: Int = offset
        _ = takeHere("-")
        if !takeHere("0") { try digits() }
        if takeHere(".") { try digits() }
        if takeHere("e") || takeHere("E") {
            _ = takeHere("+") || takeHere("-")
            try digits()
        }
        return String(decoding: bytes[start..<offset], as: UTF8.self)
    }

    private mutating func restOfString() throws(MalformedJSON) -> String {
        var text: String = ""
        while true {
            let start: Int = offset
            while offset < bytes.count, bytes[offset] >= 0x20, bytes[offset] != 0x22, bytes[offset] != 0x5C {
                offset += 1
            }
            text += String(decoding: bytes[start..<offset], as: UTF8.self)
            if takeHere("\"") { return text }
            guard takeHere("\\") else { throw unexpected() }
            text.unicodeScalars.append(try escape())
        }
    }

    private mutating func escape() throws(MalformedJSON) -> Unicode.Scalar {
        for (letter, meaning) in zip("\"\\/bfnrt".unicodeScalars, "\"\\/\u{8}\u{C}\n\r\t".unicodeScalars) {
            if takeHere(letter) { return meaning }
        }
        var code: UInt32 = try codeUnit()
        if (0xD800..<0xDC00).contains(code), takeHere("\\") {
            let low: UInt32 = try codeUnit()
            guard (0xDC00..<0xE000).contains(low) else { throw unexpected() }
            code = 0x10000 + (code - 0xD800) << 10 + (low - 0xDC00)
        }
        guard let scalar = Unicode.Scalar(code) else { throw unexpected() }
        return scalar
    }

    private mutating func codeUnit() throws(MalformedJSON) -> UInt32 {
        guard takeHere("u"), offset + 4 <= bytes.count, bytes[offset] >= 0x30,
            let code: UInt32 = UInt32(String(decoding: bytes[offset..<offset + 4], as: UTF8.self), radix: 16)
        else { throw unexpected() }
        offset += 4
        return code
    }
}
