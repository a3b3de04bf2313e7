import SchemaIR

/// All the sequences of bytes that Swift calls equal to one text. An index knows only bytes, so these are what to look up.
///
/// Each letter has its own few spellings, whatever stands beside it. "Véhicule" has the pieces ["V"], ["é", "e\u{301}"] and
/// ["hicule"], and so two spellings. Their number doubles with each accent, so they are not listed until they are asked for.
package struct Spellings {
    /// A query lists up to so many. For a text with more, it finds out from an index which of them are stored.
    package static let listLimit: Int = 16
    /// With more marks than this on one letter, which no language has, the orders of the marks are too many to list.
    private static let markLimit: Int = 4

    /// For each piece of the text in turn, the ways to write it.
    package private(set) var pieces: [[String]] = []

    /// Nil if a letter has too many marks.
    package init?(of text: String) {
        guard Spellings.mayBeSeveral(of: text) else {
            pieces = [[text]]
            return
        }
        let table: UnicodeTable = .shared
        let scalars: [UInt32] = table.decomposed(text)
        var start: Int = 0
        for end in 1...scalars.count where end == scalars.count || table.startsLetter(at: end, of: scalars) {
            guard end - start <= 1 + Spellings.markLimit else { return nil }
            let ways: [String] = table.spellings(of: Array(scalars[start..<end])).map(String.init(scalars:))
            if ways.count == 1, pieces.last?.count == 1 {
                pieces[pieces.count - 1][0] += ways[0]
            } else {
                pieces.append(ways)
            }
            start = end
        }
    }

    /// Even in ASCII, "K" equals the kelvin sign, and ";" and "`" equal two Greek signs.
    package static func mayBeSeveral(of text: String) -> Bool {
        text.containsByte {
            $0 >= 0x80 || $0 == UInt8(ascii: "K") || $0 == UInt8(ascii: ";") || $0 == UInt8(ascii: "`")
        }
    }

    /// The spellings of as many of the first pieces as have no more than `limit` together.
    package func starts(upTo limit: Int) -> (texts: [String], areWhole: Bool) {
        var texts: [String] = [""]
        for ways in pieces {
            if texts.count * ways.count > limit { return (texts, false) }
            texts = Spellings.continuing(texts, by: ways)
        }
        return (texts, true)
    }

    /// Each text followed by each way.
    package static func continuing(_ texts: [String], by ways: [String]) -> [String] {
        var longer: [String] = []
        for text in texts {
            for way in ways { longer.append(text + way) }
        }
        return longer
    }
}

extension UnicodeTable {
    /// Whether no composite can hold this scalar together with one before it.
    fileprivate func startsLetter(at offset: Int, of scalars: [UInt32]) -> Bool {
        let scalar: UInt32 = scalars[offset]
        guard combiningClass(of: scalar) == 0 else { return false }
        var letter: UInt32 = scalars[offset - 1]
        if offset > 1, let joined = composite(of: scalars[offset - 2], letter) { letter = joined }
        return Hangul.syllable(of: letter, scalar) == nil
            && !composites.offsets(of: letter).contains { composites.all[$0].second == scalar }
    }

    /// Every sequence that decomposes to the parts of one letter.
    fileprivate func spellings(of parts: [UInt32]) -> [[UInt32]] {
        if parts.isEmpty { return [[]] }
        var candidates: [UInt32] = parts
        var found: [[UInt32]] = []
        var next: Int = 0
        while next < candidates.count {
            let candidate: UInt32 = candidates[next]
            next += 1
            guard candidates.firstIndex(of: candidate) == next - 1, let rest = removing(candidate, fromStartOf: parts)
            else { continue }
            for ending in spellings(of: rest) { found.append([candidate] + ending) }
            for offset in composites.offsets(of: candidate) { candidates.append(composites.all[offset].first) }
            if let syllable = rest.first.flatMap({ Hangul.syllable(of: candidate, $0) }) { candidates.append(syllable) }
        }
        return found
    }

    /// Nil unless the scalar's own parts can come first. A mark may move past those of a lower class.
    private func removing(_ scalar: UInt32, fromStartOf parts: [UInt32]) -> [UInt32]? {
        var (own, rest): ([UInt32], [UInt32]) = ([], parts)
        appendParts(of: scalar, to: &own)
        for part in own {
            guard let place = rest.firstIndex(of: part) else { return nil }
            for earlier in 0..<place {
                let passed: UInt32 = combiningClass(of: rest[earlier])
                if passed == 0 || passed >= combiningClass(of: part) { return nil }
            }
            rest.remove(at: place)
        }
        return rest
    }
}
