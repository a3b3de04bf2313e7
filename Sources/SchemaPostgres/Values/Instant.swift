/// A Date as two columns: a `timestamptz`, and the seconds that its microseconds leave out.
///
/// A Date is a Double, and most have digits below a microsecond. 800000000.1234567 is stored as 800000000.123457 and about
/// -0.0000003. The two add up to the same Double, and pairs sort as their dates do.
package struct Instant {
    /// PostgreSQL counts from 2000, and Foundation from 2001.
    private static let epoch: Int64 = 366 * 86_400 * 1_000_000
    /// From 4713 BC to about the year 294,000.
    private static let range: ClosedRange<Double> = -211_845_000_000...9_214_000_000_000

    let microseconds: Int64
    package let remainder: Double

    init(microseconds: Int64, remainder: Double) { (self.microseconds, self.remainder) = (microseconds, remainder) }

    /// Nil outside PostgreSQL's range.
    package init?(seconds: Double) {
        guard Instant.range.contains(seconds) else { return nil }
        let whole = Int64((seconds * 1e6).rounded())
        self.init(microseconds: whole + Instant.epoch, remainder: seconds - Double(whole) / 1e6)
    }

    /// Nil for `infinity` and the like, which only another program can have written.
    @inline(__always) var seconds: Double? {
        guard microseconds != .min, microseconds != .max, remainder.isFinite else { return nil }
        return Double(microseconds - Instant.epoch) / 1e6 + remainder
    }

    /// The server's way to `seconds`, which rounds alike.
    package static func seconds(of timestamp: ServerSQL, _ remainder: ServerSQL) -> ServerSQL {
        "(((extract(epoch FROM \(timestamp)) - 978307200) * 1000000)::bigint::float8 / 1000000 + \(remainder))"
    }
}
