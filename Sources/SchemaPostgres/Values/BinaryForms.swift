// PostgreSQL's binary forms of values, as the `send` and `recv` functions of its types define them.

extension [UInt8] {
    @inline(__always)
    mutating func append(bigEndian number: some FixedWidthInteger) {
        Swift.withUnsafeBytes(of: number.bigEndian) { append(contentsOf: $0) }
    }

    /// Adds nothing for null. Negative zero becomes zero, as it does in SQLite.
    mutating func append(_ value: SQLValue, as type: ColumnType) throws(UnstorableValue) {
        switch (value, type) {
        case (.null, _): break
        case (.integer(let integer), .integer): append(bigEndian: integer)
        case (.integer(let integer), .boolean) where integer == 0 || integer == 1: append(UInt8(integer))
        case (.integer(let integer), .decimal): self += String(integer).utf8
        case (.real(let real), .double): append(bigEndian: (real + 0).bitPattern)
        case (.real(let real), .float): append(bigEndian: Float(real + 0).bitPattern)
        case (.real(let seconds), .date):
            guard let instant = Instant(seconds: seconds) else {
                throw UnstorableValue(
                    explanation: "is outside PostgreSQL's dates, which run from 4713 BC to about 294,000")
            }
            append(bigEndian: instant.microseconds)
        case (.text(var text), .text), (.text(var text), .decimal), (.text(var text), .json):
            let start: Int = count
            text.withUTF8 { append(contentsOf: $0) }
            if self[start...].contains(0) || (type == .json && self[start...].escapesNUL) {
                throw UnstorableValue(explanation: "holds the character NUL, which PostgreSQL cannot store in text")
            }
        case (.text(var text), .uuid):
            guard text.withUTF8({ append(uuid: $0) }) else { throw UnstorableValue(explanation: "is not a valid UUID") }
        case (.blob(let bytes), .data): self += bytes
        default: throw UnstorableValue(explanation: "is not a valid \(type.rawValue)")
        }
    }

    private mutating func append(uuid text: UnsafeBufferPointer<UInt8>) -> Bool {
        let start: Int = count
        var high: UInt8?
        for byte in text where byte != UInt8(ascii: "-") {
            let digit: UInt8 = byte &- 48 < 10 ? byte &- 48 : (byte | 0x20) &- 97 < 6 ? (byte | 0x20) &- 87 : .max
            guard digit < 16 else { return false }
            if let first = high.take() { append(first << 4 | digit) } else { high = digit }
        }
        return count - start == 16 && high == nil
    }
}

extension ArraySlice<UInt8> {
    /// Whether JSON holds `\u0000`. A `json` column would take it, and then fail every query that looks inside.
    fileprivate var escapesNUL: Bool {
        var rest: ArraySlice<UInt8> = self
        while let backslash = rest.firstIndex(of: UInt8(ascii: "\\")) {
            if rest[(backslash + 1)...].starts(with: "u0000".utf8) { return true }
            rest = rest[backslash...].dropFirst(2)
        }
        return false
    }
}

extension UnsafeRawBufferPointer {
    @inlinable package var integer: Int64 {
        switch count {
        case 8: Int64(bigEndian: loadUnaligned(as: Int64.self))
        case 4: Int64(Int32(bigEndian: loadUnaligned(as: Int32.self)))
        case 2: Int64(Int16(bigEndian: loadUnaligned(as: Int16.self)))
        default: Int64(first ?? 0)
        }
    }

    @inlinable package var real: Double {
        count == 8
            ? Double(bitPattern: UInt64(truncatingIfNeeded: integer))
            : Double(Float(bitPattern: UInt32(truncatingIfNeeded: integer)))
    }

    @inline(__always) package var uuid: UUID { UUID(uuid: loadUnaligned(as: uuid_t.self)) }

    /// A `numeric` as `DecimalText` writes it, or nil for NaN and the infinities. Its digits are in base 10,000.
    package var decimal: String? {
        func word(_ offset: Int) -> Int {
            Int(Int16(bigEndian: loadUnaligned(fromByteOffset: 2 * offset, as: Int16.self)))
        }
        let (length, weight, sign): (Int, Int, Int) = (word(0), word(1), word(2))
        guard sign == 0 || sign == 0x4000 else { return nil }
        if length == 0 { return "0" }
        var text: [UInt8] = []
        text.reserveCapacity(4 * length + 4)
        for power in stride(from: Swift.max(0, weight), through: Swift.min(0, weight - length + 1), by: -1) {
            if power == -1 { text.append(UInt8(ascii: ".")) }
            let digit: Int = (0..<length).contains(weight - power) ? word(4 + weight - power) : 0
            var unit: Int = 1000
            while unit > 0 {
                let figure = UInt8(digit / unit % 10)
                if figure != 0 || !text.isEmpty || (power == 0 && unit == 1) { text.append(48 + figure) }
                unit /= 10
            }
        }
        if weight < length - 1 { while text.last == 48 { text.removeLast() } }
        return (sign == 0 ? "" : "-") + String(decoding: text, as: UTF8.self)
    }
}
