import SchemaIR

extension DateText {
    /// Reads `2024-01-31`, which is midnight UTC, or `2024-01-31T09:30:00.25+01:00`. A time needs its zone.
    package static func seconds(from text: String) -> Double? {
        var rest: Substring = text[...]
        func take(_ marks: String) -> Character? { rest.first.map(marks.contains) == true ? rest.removeFirst() : nil }
        func number(_ length: Int, in range: ClosedRange<Int>) -> Int? {
            let digits: Substring = rest.prefix(length)
            rest = rest.dropFirst(length)
            guard digits.count == length, digits.allSatisfy(\.isNumber), let value = Int(digits) else { return nil }
            return range.contains(value) ? value : nil
        }

        guard let year = number(4, in: 0...9999), take("-") != nil, let month = number(2, in: 1...12),
            take("-") != nil, let day = number(2, in: 1...length(ofMonth: month, in: year))
        else { return nil }
        var whole: Int64 = Int64(days(beforeMonth: month, of: year) + day - 1) * 86_400
        if rest.isEmpty { return Double(whole) }
        guard take("Tt ") != nil, let hour = number(2, in: 0...23), take(":") != nil,
            let minute = number(2, in: 0...59),
            let second = take(":") == nil ? 0 : number(2, in: 0...59)
        else { return nil }
        whole += Int64(hour * 3600 + minute * 60 + second)
        let fraction: Substring = take(".") == nil ? "" : rest.prefix { $0.isASCII && $0.isNumber }
        rest = rest.dropFirst(fraction.count)
        _ = take(" ")
        if take("Zz") == nil {
            guard let sign = take("+-"), let hours = number(2, in: 0...23) else { return nil }
            _ = take(":")
            guard let minutes = rest.isEmpty ? 0 : number(2, in: 0...59) else { return nil }
            whole -= Int64((sign == "-" ? -1 : 1) * (hours * 3600 + minutes * 60))
        }
        guard rest.isEmpty else { return nil }
        if fraction.allSatisfy({ $0 == "0" }) { return Double(whole) }
        return Double(whole < 0 ? "-\(-whole - 1).\(complement(of: fraction))" : "\(whole).\(fraction)")
    }
}
