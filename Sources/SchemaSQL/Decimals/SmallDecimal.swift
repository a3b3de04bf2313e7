import SchemaIR

/// A decimal number whose digits fit in 64 bits, as prices do. It gives what `DecimalText` gives, with no allocation, or else nil.
package struct SmallDecimal {
    /// Enough for the text of any of them.
    package static var textLimit: Int { 22 }

    private var units: Int64
    /// How many of the digits come after the point. It is at most 18.
    private var places: Int = 0

    package init(_ integer: Int64) { units = integer }

    /// Reads up to 18 digits, with an optional minus and an optional point.
    package init?(utf8 bytes: UnsafeBufferPointer<UInt8>) {
        let start: Int = bytes.first == UInt8(ascii: "-") ? 1 : 0
        guard bytes.count > start, bytes.count <= 18 else { return nil }
        units = 0
        for offset in start..<bytes.count {
            let digit: UInt8 = bytes[offset] &- UInt8(ascii: "0")
            if digit < 10 {
                units = units &* 10 &+ Int64(digit)
            } else if bytes[offset] == UInt8(ascii: "."), places == 0, offset < bytes.count - 1 {
                places = bytes.count - 1 - offset
            } else {
                return nil
            }
        }
        if start == 1 { units = -units }
    }

    package var decimal: Decimal {
        Decimal(sign: units < 0 ? .minus : .plus, exponent: -places, significand: Decimal(units.magnitude))
    }

    package var exact: DecimalText { DecimalText("\(units)e-\(places)") ?? DecimalText(0) }

    package func adding(_ other: SmallDecimal, subtracts: Bool = false) -> SmallDecimal? {
        guard let left = units(atPlaces: other.places), let right = other.units(atPlaces: places) else { return nil }
        let (sum, overflows): (Int64, Bool) =
            subtracts ? left.subtractingReportingOverflow(right) : left.addingReportingOverflow(right)
        return overflows ? nil : SmallDecimal(units: sum, places: max(places, other.places))
    }

    package func multiplied(by other: SmallDecimal) -> SmallDecimal? {
        let (product, overflows): (Int64, Bool) = units.multipliedReportingOverflow(by: other.units)
        return overflows || places + other.places > 18
            ? nil : SmallDecimal(units: product, places: places + other.places)
    }

    /// Negative, zero or positive, as this is less than the other, equal to it, or greater.
    func compared(to other: SmallDecimal) -> Int32? { adding(other, subtracts: true).map { Int32($0.units.signum()) } }

    /// Puts the canonical text at the end of a buffer of `textLimit` bytes, and returns where it starts.
    @_optimize(speed)
    package func write(to buffer: UnsafeMutableBufferPointer<UInt8>) -> Int {
        var (rest, places, start): (UInt64, Int, Int) = (units.magnitude, places, buffer.count)
        while places > 0, rest % 10 == 0 { (rest, places) = (rest / 10, places - 1) }
        @inline(__always) func put(_ byte: UInt8) {
            start &-= 1
            buffer[start] = byte
        }
        repeat {
            put(UInt8(ascii: "0") + UInt8(rest % 10))
            (rest, places) = (rest / 10, places - 1)
            if places == 0 { put(UInt8(ascii: ".")) }
        } while rest > 0 || places >= 0
        if units < 0 { put(UInt8(ascii: "-")) }
        return start
    }

    private init(units: Int64, places: Int) { (self.units, self.places) = (units, places) }

    /// The units where there are at least so many places.
    private func units(atPlaces wanted: Int) -> Int64? {
        var scaled: Int64 = units
        for _ in places..<max(places, wanted) {
            let (next, overflows): (Int64, Bool) = scaled.multipliedReportingOverflow(by: 10)
            if overflows { return nil }
            scaled = next
        }
        return scaled
    }
}
