#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// A decimal number of any size, read exactly from text.
package struct DecimalText: Hashable, Comparable, Sendable, CustomStringConvertible {
    private var isNegative: Bool = false
    /// The significant digits as ASCII, with no zero at either end. Zero has none.
    private var digits: [UInt8] = []
    /// How many places stand before the point: the value is 0.digits × 10^magnitude.
    private var magnitude: Int = 0

    /// Reads an optional sign, digits with an optional point, and an optional exponent. Anything else gives nil.
    package init?(_ text: some StringProtocol) { self.init(utf8: text.utf8) }

    package init?<Bytes: Collection<UInt8>>(utf8 bytes: Bytes) {
        let exponentStart: Bytes.Index = bytes.firstIndex { $0 | 0x20 == UInt8(ascii: "e") } ?? bytes.endIndex
        isNegative = bytes.first == UInt8(ascii: "-")
        var hasPoint: Bool = false
        var hasDigit: Bool = false
        for byte in bytes[..<exponentStart].dropFirst(isNegative || bytes.first == UInt8(ascii: "+") ? 1 : 0) {
            if byte == UInt8(ascii: "."), !hasPoint {
                hasPoint = true
                continue
            }
            guard byte >= 0x30, byte <= 0x39 else { return nil }
            hasDigit = true
            if byte != 0x30 || !digits.isEmpty {
                digits.append(byte)
                if !hasPoint { magnitude += 1 }
            } else if hasPoint {
                magnitude -= 1
            }
        }
        guard hasDigit else { return nil }
        if exponentStart != bytes.endIndex {
            guard let exponent = Int16(String(decoding: bytes[exponentStart...].dropFirst(), as: UTF8.self)) else {
                return nil
            }
            magnitude += Int(exponent)
        }
        while digits.last == 0x30 { digits.removeLast() }
        if digits.isEmpty { (isNegative, magnitude) = (false, 0) }
    }

    /// The canonical text: no exponent, no plus sign, and no zero that could be left out but the one in `0.5`.
    package var description: String {
        if digits.isEmpty { return "0" }
        var bytes: [UInt8] = digits
        if magnitude <= 0 {
            bytes = Array("0.".utf8) + repeatElement(0x30, count: -magnitude) + digits
        } else if magnitude < digits.count {
            bytes.insert(UInt8(ascii: "."), at: magnitude)
        } else {
            bytes += repeatElement(0x30, count: magnitude - digits.count)
        }
        return (isNegative ? "-" : "") + String(decoding: bytes, as: UTF8.self)
    }

    package static func < (left: DecimalText, right: DecimalText) -> Bool {
        if left.isNegative != right.isNegative { return left.isNegative }
        return left.isNegative ? right.isNearerZero(than: left) : left.isNearerZero(than: right)
    }

    private func isNearerZero(than other: DecimalText) -> Bool {
        if digits.isEmpty || other.digits.isEmpty { return !other.digits.isEmpty }
        return magnitude == other.magnitude
            ? digits.lexicographicallyPrecedes(other.digits) : magnitude < other.magnitude
    }
}

extension DecimalText {
    /// The number as a `Decimal`, or nil if one cannot hold it exactly.
    package var decimal: Decimal? {
        Decimal(string: description).flatMap { DecimalText($0.description) == self ? $0 : nil }
    }
}
