/// Converts between ISO 8601 and seconds since 2001.
///
/// Foundation's formatters round to the millisecond, accept February 30 and turn Julian before 1582. A default must
/// come back exactly, and be the same on every platform.
package enum DateText {
    /// The text that reads back as exactly this moment, or nil outside the years 0000 to 9999.
    package static func text(from seconds: Double) -> String? {
        let day: Double = (seconds.rounded(.down) / 86_400).rounded(.down)
        guard day >= Double(days(beforeMonth: 1, of: 0)), day < Double(days(beforeMonth: 1, of: 10_000)) else {
            return nil
        }
        let dayNumber: Int = Int(day)
        var year: Int = max(0, 2000 + Int(day / 365.2425) - 1)
        while days(beforeMonth: 1, of: year + 1) <= dayNumber { year += 1 }
        let month: Int = (1...12).last { days(beforeMonth: $0, of: year) <= dayNumber } ?? 1
        let date: String =
            "\(padded(year, 4))-\(padded(month))-\(padded(dayNumber - days(beforeMonth: month, of: year) + 1))"
        let time: Int = Int(seconds.rounded(.down) - day * 86_400)
        let digits: Substring = (DecimalText(String(seconds))?.description ?? "").drop { $0 != "." }.dropFirst()
        if time == 0, digits.isEmpty { return date }
        let fraction: String = digits.isEmpty ? "" : "." + (seconds < 0 ? complement(of: digits) : String(digits))
        return "\(date)T\(padded(time / 3600)):\(padded(time / 60 % 60)):\(padded(time % 60))\(fraction)Z"
    }

    /// The digits of one minus a fraction that is not zero.
    package static func complement(of fraction: Substring) -> String {
        var digits: [Int] = fraction.compactMap(\.wholeNumberValue)
        while digits.last == 0 { digits.removeLast() }
        return digits.enumerated().map { String(($0 == digits.count - 1 ? 10 : 9) - $1) }.joined()
    }

    package static func length(ofMonth month: Int, in year: Int) -> Int {
        guard month == 2 else { return [4, 6, 9, 11].contains(month) ? 30 : 31 }
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28
    }

    /// The days from 1 January 2001 to the first of a month.
    package static func days(beforeMonth month: Int, of year: Int) -> Int {
        // Counted from 400 years earlier, a whole cycle, so that no division is of a negative number.
        let years: Int = year + 399
        let before: Int = years * 365 + years / 4 - years / 100 + years / 400 - 6 * 146_097
        return (1..<month).reduce(before) { $0 + length(ofMonth: $1, in: year) }
    }

    private static func padded(_ value: Int, _ width: Int = 2) -> String {
        String(repeating: "0", count: max(0, width - String(value).count)) + String(value)
    }
}
