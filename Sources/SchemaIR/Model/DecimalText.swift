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
            let text = String(decoding: bytes[exponentStart...].dropFirst(), as: UTF8.self)
            guard let exponent = Int(text).flatMap(Int16.init(exactly:)) else {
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

    /// How many digits a `Decimal` is sure to hold.
    package static var decimalDigits: Int { 38 }

    /// The number itself if a `Decimal` can hold it, and otherwise its first `decimalDigits`.
    package var roundedForDecimal: DecimalText { decimal == nil ? rounded(toDigits: DecimalText.decimalDigits) : self }
}

// Arithmetic on the digits themselves. `Decimal` would round past 38 of them, and not say so.
extension DecimalText {
    package init(_ integer: some BinaryInteger) {
        self.init(
            columns: String(integer.magnitude).utf8.reversed().map { Int($0 - 0x30) }, exponent: 0,
            isNegative: integer < 0)
    }

    /// How many significant digits there are.
    package var precision: Int { digits.count }

    /// The power of ten that the last digit stands for.
    private var exponent: Int { magnitude - digits.count }

    /// Takes columns, the least significant first, whose values may be negative or above 9. Their total may not be
    /// negative.
    private init(columns: [Int], exponent: Int, isNegative: Bool) {
        var carry: Int = 0
        var rest: ArraySlice<Int> = columns[...]
        while !rest.isEmpty || carry > 0 {
            let total: Int = carry + (rest.popFirst() ?? 0)
            let digit: Int = (total % 10 + 10) % 10
            digits.append(0x30 + UInt8(digit))
            carry = (total - digit) / 10
        }
        digits = Array(digits.reversed().drop { $0 == 0x30 })
        guard !digits.isEmpty else { return }
        (self.isNegative, magnitude) = (isNegative, exponent + digits.count)
        while digits.last == 0x30 { digits.removeLast() }
    }

    /// The digits' values, the least significant first, starting at a power of ten no higher than `exponent`.
    private func columns(from lowest: Int) -> [Int] {
        repeatElement(0, count: exponent - lowest) + digits.reversed().map { Int($0 - 0x30) }
    }

    package static prefix func - (number: DecimalText) -> DecimalText {
        var result: DecimalText = number
        result.isNegative = !number.isNegative && !number.digits.isEmpty
        return result
    }

    package static func + (left: DecimalText, right: DecimalText) -> DecimalText {
        if left.isNearerZero(than: right) { return right + left }
        let lowest: Int = min(left.exponent, right.exponent)
        var sum: [Int] = left.columns(from: lowest)
        for (offset, digit) in right.columns(from: lowest).enumerated() where digit != 0 {
            sum[offset] += left.isNegative == right.isNegative ? digit : -digit
        }
        return DecimalText(columns: sum, exponent: lowest, isNegative: left.isNegative)
    }

    package static func - (left: DecimalText, right: DecimalText) -> DecimalText { left + -right }

    package static func * (left: DecimalText, right: DecimalText) -> DecimalText {
        var product: [Int] = Array(repeating: 0, count: left.precision + right.precision)
        let factors: [Int] = right.columns(from: right.exponent)
        for (start, digit) in left.columns(from: left.exponent).enumerated() {
            for (offset, factor) in factors.enumerated() { product[start + offset] += digit * factor }
        }
        return DecimalText(
            columns: product, exponent: left.exponent + right.exponent, isNegative: left.isNegative != right.isNegative)
    }

    /// Rounds to some significant digits.
    package func rounded(toDigits count: Int) -> DecimalText { rounded(toPlaces: count - magnitude) }

    /// Rounds to some places after the point. A half goes away from zero.
    package func rounded(toPlaces places: Int) -> DecimalText {
        let dropped: Int = -places - exponent
        guard dropped > 0 else { return self }
        let all: [Int] = columns(from: exponent)
        var kept: [Int] = all.dropFirst(dropped) + [0]
        if all.dropFirst(dropped - 1).first ?? 0 >= 5 { kept[0] += 1 }
        return DecimalText(columns: kept, exponent: -places, isNegative: isNegative)
    }
}
