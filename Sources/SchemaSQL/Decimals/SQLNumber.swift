import SchemaIR

/// An operand or a result of the exact functions.
///
/// A REAL of up to 15 significant digits stands for exactly the decimal number that it prints as. One with more has been
/// rounded already, so what is computed from it is floating point, as in SQL.
package enum SQLNumber {
    case integer(Int64)
    case exact(DecimalText)
    case inexact(Double)

    static let exactRealDigits: Int = 15

    /// Nil for null. As in SQL, text counts for the number that it begins with.
    package init?(_ value: SQLValue) {
        switch value {
        case .null: return nil
        case .integer(let integer): self = .integer(integer)
        case .real(let real):
            self = DecimalText(String(real)).flatMap { $0.fitsInReal ? .exact($0) : nil } ?? .inexact(real)
        case .text(let text):
            let start = text.utf8.drop { $0 <= 0x20 }.prefix(while: "0123456789+-.eE".utf8.contains)
            let number: DecimalText? = (0..<4).lazy.compactMap { DecimalText(utf8: start.dropLast($0)) }.first
            self = .exact(number ?? DecimalText(0))
        case .blob(let bytes): self.init(.text(String(decoding: bytes, as: UTF8.self)))
        }
    }

    /// One of SQL's own numbers wherever that loses nothing, and otherwise text, rounded to what a Decimal holds.
    var value: SQLValue {
        switch self {
        case .integer(let integer): .integer(integer)
        case .inexact(let real): real.isNaN ? .null : .real(real)
        case .exact(let number) where number.fitsInReal: .real(double)
        case .exact(let number): .text(number.roundedForDecimal.description)
        }
    }

    package var isExact: Bool { decimal != nil }

    private var decimal: DecimalText? {
        switch self {
        case .integer(let integer): DecimalText(integer)
        case .exact(let number): number
        case .inexact: nil
        }
    }

    private var double: Double {
        if case .inexact(let real) = self { real } else { decimal.flatMap { Double($0.description) } ?? .nan }
    }

    private func combined(
        with other: SQLNumber, exactly: (DecimalText, DecimalText) -> DecimalText,
        or roughly: (Double, Double) -> Double
    ) -> SQLNumber {
        guard let left = decimal, let right = other.decimal else { return .inexact(roughly(double, other.double)) }
        let result: DecimalText = exactly(left, right)
        guard case (.integer, .integer) = (self, other), let whole = Int64(result.description) else {
            return .exact(result)
        }
        return .integer(whole)
    }

    static func + (left: SQLNumber, right: SQLNumber) -> SQLNumber { left.combined(with: right, exactly: +, or: +) }
    static func * (left: SQLNumber, right: SQLNumber) -> SQLNumber { left.combined(with: right, exactly: *, or: *) }
    static func - (left: SQLNumber, right: SQLNumber) -> SQLNumber { left.combined(with: right, exactly: -, or: -) }

    /// Nil for a divisor of zero. A quotient that never ends is inexact, unless that would lose an operand's digits.
    static func / (left: SQLNumber, right: SQLNumber) -> SQLNumber? {
        if right.double == 0 { return nil }
        if case (.integer(let dividend), .integer(let divisor)) = (left, right), divisor != -1 {
            return .integer(dividend / divisor)
        }
        guard let dividend = left.decimal?.rounded(toDigits: DecimalText.decimalDigits),
            let divisor = right.decimal?.rounded(toDigits: DecimalText.decimalDigits),
            let first = dividend.decimal, let second = divisor.decimal,
            let quotient = DecimalText((first / second).description),
            quotient * divisor == dividend || !dividend.fitsInReal || !divisor.fitsInReal
        else { return .inexact(left.double / right.double) }
        return .exact(quotient)
    }

    var magnitude: SQLNumber { double < 0 ? .integer(0) - self : self }

    /// A half goes away from zero. It makes an inexact number exact, taking it for the digits that it is sure of.
    func rounded(toPlaces places: SQLNumber) -> SQLNumber {
        let number: DecimalText? = decimal ?? DecimalText(String(double))?.rounded(toDigits: SQLNumber.exactRealDigits)
        let count: Int = Int(min(1000, max(0, places.double)))
        return number.map { .exact($0.rounded(toPlaces: count)) } ?? self
    }
}

extension DecimalText {
    fileprivate var fitsInReal: Bool {
        precision == 0 || (precision <= SQLNumber.exactRealDigits && Double(description)?.isNormal == true)
    }
}
