import SchemaIR

/// What Unicode 15.0 says of each scalar's parts, accents and case.
///
/// The system's own data changes with each release of the system, and the keys in a store must not. So this table is part of
/// store format 2. It is decoded when the first text that is not ASCII needs it.
struct UnicodeTable: Sendable {
    /// A scalar and up to three numbers, of which those that are missing are zero.
    typealias Row = (key: UInt32, first: UInt32, second: UInt32, third: UInt32)

    /// Rows in the order of their keys.
    struct Rows: Sendable {
        let all: [Row]
        /// For each block of 16 scalars, the first row that is not before it.
        private var starts: [UInt16] = []

        init(_ rows: [Row]) {
            all = rows
            for (offset, row) in rows.enumerated() {
                while starts.count <= row.key >> 4 { starts.append(UInt16(offset)) }
            }
        }

        /// Reads a word for each row: its numbers in base 36, each as the difference from the same one in the row before.
        init(encoded text: String) {
            var rows: [Row] = []
            var numbers: [Int] = [0, 0, 0, 0]
            var (place, sign, magnitude): (Int, Int, Int) = (0, 1, 0)
            _ = (text + " ").containsByte { byte in
                if byte == UInt8(ascii: "-") {
                    sign = -1
                } else if byte >= UInt8(ascii: "0") {
                    magnitude = magnitude * 36 + Int(byte) - (byte <= UInt8(ascii: "9") ? 48 : 87)
                } else {
                    numbers[place] += sign * magnitude
                    (place, sign, magnitude) = (byte == UInt8(ascii: ",") ? place + 1 : 0, 1, 0)
                    if place == 0 {
                        rows.append((UInt32(numbers[0]), UInt32(numbers[1]), UInt32(numbers[2]), UInt32(numbers[3])))
                    }
                }
                return false
            }
            self.init(rows)
        }

        /// The offsets of a scalar's rows.
        func offsets(of key: UInt32) -> Range<Int> {
            guard key >> 4 < starts.count else { return 0..<0 }
            var start = Int(starts[Int(key >> 4)])
            while start < all.count, all[start].key < key { start += 1 }
            var end: Int = start
            while end < all.count, all[end].key == key { end += 1 }
            return start..<end
        }

        subscript(key: UInt32) -> Row? {
            let found: Range<Int> = offsets(of: key)
            return found.isEmpty ? nil : all[found.lowerBound]
        }
    }

    static let shared: UnicodeTable = UnicodeTable()

    let classes: Rows = Rows(encoded: classRows)
    /// A composite, its one or two parts, and 1 if composing them gives it back.
    private let decompositions: Rows = Rows(encoded: decompositionRows)
    /// The same rows by their first part, with the composite in its place.
    let composites: Rows
    /// What takes a scalar's place, in decomposed text.
    let accents: Rows = Rows(encoded: accentRows)
    let cases: Rows = Rows(encoded: caseRows)

    private init() {
        let rows: [Row] = decompositions.all
        composites = Rows(
            sortedOffsets(below: rows.count) { rows[$0].first < rows[$1].first }.map {
                (rows[$0].first, rows[$0].key, rows[$0].second, rows[$0].third)
            })
    }

    /// Zero for a letter. Marks of different classes mean the same in either order.
    func combiningClass(of scalar: UInt32) -> UInt32 { classes[scalar]?.first ?? 0 }

    func appendParts(of scalar: UInt32, to parts: inout [UInt32]) {
        if let (first, second) = decompositions[scalar].map({ ($0.first, $0.second) }) ?? Hangul.parts(of: scalar) {
            appendParts(of: first, to: &parts)
            if second != 0 { appendParts(of: second, to: &parts) }
        } else {
            parts.append(scalar)
        }
    }

    func composite(of first: UInt32, _ second: UInt32) -> UInt32? {
        // No earlier scalar is a second part.
        guard second >= 0x300 else { return nil }
        for offset in composites.offsets(of: first)
        where composites.all[offset].second == second && composites.all[offset].third == 1 {
            return composites.all[offset].first
        }
        return Hangul.syllable(of: first, second)
    }
}

/// Korean syllables are numbered by their parts, and so need no table: 19 first consonants, 21 vowels, and 27 last consonants
/// or none.
enum Hangul {
    private static var syllables: Range<UInt32> { 0xAC00..<0xD7A4 }

    static func parts(of scalar: UInt32) -> (UInt32, UInt32)? {
        guard syllables.contains(scalar) else { return nil }
        let (open, last): (UInt32, UInt32) = (scalar - 0xAC00).quotientAndRemainder(dividingBy: 28)
        return last == 0 ? (0x1100 + open / 21, 0x1161 + open % 21) : (scalar - last, 0x11A7 + last)
    }

    static func syllable(of first: UInt32, _ second: UInt32) -> UInt32? {
        if (0x1100..<0x1113).contains(first), (0x1161..<0x1176).contains(second) {
            return 0xAC00 + ((first - 0x1100) * 21 + second - 0x1161) * 28
        }
        let isOpen: Bool = syllables.contains(first) && (first - 0xAC00) % 28 == 0
        return isOpen && (0x11A8..<0x11C3).contains(second) ? first + second - 0x11A7 : nil
    }
}
