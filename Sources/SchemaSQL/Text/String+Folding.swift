import SchemaIR

extension String {
    /// The key by which the text is compared and sorted. Texts that differ only in what the folding ignores have keys with the
    /// same bytes.
    ///
    /// The text is taken apart, loses its accents and its case as asked, and is composed again. So "Crème" gives "crème" when
    /// case is ignored, and "creme" when accents are too. With nothing to ignore, the key is Unicode's NFC.
    package func folded(_ folding: TextFolding) -> String {
        var key: String = self
        if !isASCII {
            let table: UnicodeTable = .shared
            var scalars: [UInt32] = table.decomposed(self)
            if folding.ignoresAccents { table.replace(&scalars, by: table.accents) }
            if folding.ignoresCase { table.replace(&scalars, by: table.cases) }
            table.compose(&scalars)
            key = String(scalars: scalars)
        } else if folding.ignoresCase {
            key = lowercased()
        }
        return folding.readsNumbers ? key.withSortableNumbers : key
    }

    private var isASCII: Bool { !containsByte { $0 >= 0x80 } }

    init(scalars: [UInt32]) {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(scalars.count * 2)
        for scalar in scalars { UTF8.encode(Unicode.Scalar(scalar) ?? "\u{FFFD}") { bytes.append($0) } }
        self.init(decoding: bytes, as: UTF8.self)
    }

    /// Each number loses its leading zeros, and gains its length in front: "item 2" is "item 12", and "item 10" is "item 210".
    /// A length is written as a 9 for each nine digits, and then the rest.
    private var withSortableNumbers: String {
        let (bytes, zero): ([UInt8], UInt8) = (Array(utf8), UInt8(ascii: "0"))
        var key: [UInt8] = []
        var end: Int = 0
        while end < bytes.count {
            var start: Int = end
            while end < bytes.count, bytes[end] &- zero < 10 { end += 1 }
            if start == end {
                end += 1
            } else {
                while start < end, bytes[start] == zero { start += 1 }
                for _ in 0..<(end - start) / 9 { key.append(zero + 9) }
                key.append(zero + UInt8((end - start) % 9))
            }
            for offset in start..<end { key.append(bytes[offset]) }
        }
        return String(decoding: key, as: UTF8.self)
    }
}

// Unicode's normalization, as its Annex 15 defines it.
extension UnicodeTable {
    func decomposed(_ text: String) -> [UInt32] {
        var scalars: [UInt32] = []
        scalars.reserveCapacity(text.utf8.count)
        for scalar in text.unicodeScalars { appendParts(of: scalar.value, to: &scalars) }
        sortMarks(in: &scalars)
        return scalars
    }

    fileprivate func replace(_ scalars: inout [UInt32], by rows: Rows) {
        var result: [UInt32] = []
        result.reserveCapacity(scalars.count)
        for scalar in scalars {
            guard let row = rows[scalar] else {
                result.append(scalar)
                continue
            }
            if row.first != 0 { appendParts(of: row.first, to: &result) }
            if row.second != 0 { appendParts(of: row.second, to: &result) }
            if row.third != 0 { appendParts(of: row.third, to: &result) }
        }
        sortMarks(in: &result)
        scalars = result
    }

    /// Joins each letter with the marks that no other mark keeps from it.
    fileprivate func compose(_ scalars: inout [UInt32]) {
        var (count, letter, lastClass): (Int, Int?, UInt32) = (0, nil, 0)
        for offset in scalars.indices {
            let scalar: UInt32 = scalars[offset]
            let ownClass: UInt32 = combiningClass(of: scalar)
            if let letter, letter == count - 1 || lastClass < ownClass,
                let joined = composite(of: scalars[letter], scalar)
            {
                scalars[letter] = joined
                continue
            }
            if ownClass == 0 { letter = count }
            (scalars[count], lastClass, count) = (scalar, ownClass, count + 1)
        }
        scalars.removeLast(scalars.count - count)
    }

    /// Puts the marks on each letter in the order of their classes.
    private func sortMarks(in scalars: inout [UInt32]) {
        var start: Int = 0
        while start < scalars.count {
            var end: Int = start
            while end < scalars.count, combiningClass(of: scalars[end]) != 0 { end += 1 }
            if end - start > 1 {
                let marks: [UInt32] = Array(scalars[start..<end])
                let order: [Int] = sortedOffsets(below: marks.count) {
                    combiningClass(of: marks[$0]) < combiningClass(of: marks[$1])
                }
                for offset in order.indices { scalars[start + offset] = marks[order[offset]] }
            }
            start = end + 1
        }
    }
}
