// Foundation's own conversions take longer than SQLite takes to read or write the whole row.
extension UUID {
    /// The value of each upper-case hexadecimal digit, and 255 for any other byte.
    nonisolated(unsafe) private static let digitValues: UnsafeBufferPointer<UInt8> = .init(
        keeping: (0...UInt8.max).map { $0 &- 48 < 10 ? $0 - 48 : $0 &- 65 < 6 ? $0 - 55 : .max })

    /// Where the two digits of a byte stand in the text, which has a hyphen before bytes 4, 6, 8 and 10.
    @inline(__always)
    private static func offset(ofByte byte: Int) -> Int { 2 &* byte &+ Swift.min(4, Swift.max(0, byte &>> 1 &- 1)) }

    /// Nil unless the text is exactly what `storedText` gives.
    @_optimize(speed)
    init?(stored text: UnsafeBufferPointer<UInt8>) {
        let hyphen = UInt8(ascii: "-")
        guard text.count == 36, text[8] == hyphen, text[13] == hyphen, text[18] == hyphen, text[23] == hyphen else {
            return nil
        }
        let values: UnsafeBufferPointer<UInt8> = UUID.digitValues
        var bytes: uuid_t = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
        var allDigits: UInt8 = 0
        withUnsafeMutableBytes(of: &bytes) { bytes in
            for byte in 0..<16 {
                let offset: Int = UUID.offset(ofByte: byte)
                let (high, low): (UInt8, UInt8) = (values[Int(text[offset])], values[Int(text[offset &+ 1])])
                allDigits |= high | low
                bytes[byte] = high &<< 4 | low
            }
        }
        guard allDigits < 16 else { return nil }
        self.init(uuid: bytes)
    }

    /// The same as `uuidString`.
    var storedText: String {
        let digits: UnsafePointer<UInt8> = ("0123456789ABCDEF" as StaticString).utf8Start
        return String(unsafeUninitializedCapacity: 36) { text in
            text.initialize(repeating: UInt8(ascii: "-"))
            withUnsafeBytes(of: uuid) { bytes in
                for byte in 0..<16 {
                    let offset: Int = UUID.offset(ofByte: byte)
                    (text[offset], text[offset &+ 1]) = (digits[Int(bytes[byte] >> 4)], digits[Int(bytes[byte] & 15)])
                }
            }
            return 36
        }
    }
}

extension String {
    /// For generated code: the default of an attribute that says `generate: uuid`.
    public static var _newUUID: String { UUID().uuidString }
}
