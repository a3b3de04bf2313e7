/// Finds what a misspelt word meant.
package enum Spelling {
    /// The nearest candidate within one edit for every three letters, ignoring case, dots, dashes and underscores.
    package static func nearest(to word: String, among candidates: [String]) -> String? {
        guard word.utf8.count <= Limits.nameLength else { return nil }
        let typed: [UInt16] = folded(word)
        var best: String?
        var bestDistance: Int = min(3, max(1, typed.count / 3))
        for candidate in candidates where candidate != word {
            let letters: [UInt16] = folded(candidate)
            guard abs(letters.count - typed.count) <= bestDistance else { continue }
            let distance: Int = distance(typed, letters)
            guard distance <= bestDistance, distance < max(typed.count, letters.count) else { continue }
            if let best, distance == bestDistance, best < candidate { continue }
            (best, bestDistance) = (candidate, distance)
        }
        return best
    }

    /// `a`, `a or b`, `a, b or c`.
    package static func list(_ words: [String], joinedBy conjunction: String = "or") -> String {
        guard let last = words.last, words.count > 1 else { return words.first ?? "" }
        return "\(words.dropLast().joined(separator: ", ")) \(conjunction) \(last)"
    }

    private static func folded(_ word: String) -> [UInt16] {
        word.lowercased().utf16.filter { $0 != 0x2E && $0 != 0x2D && $0 != 0x5F && $0 != 0x20 }
    }

    /// Counts insertions, deletions, substitutions and swaps of neighbours.
    private static func distance(_ left: [UInt16], _ right: [UInt16]) -> Int {
        var older: [Int] = []
        var previous: [Int] = Array(0...right.count)
        for row in left.indices {
            var current: [Int] = previous
            current[0] = row + 1
            var column: Int = 0
            while column < right.count {
                var cost: Int = previous[column] + (left[row] == right[column] ? 0 : 1)
                cost = min(cost, min(previous[column + 1], current[column]) + 1)
                if row > 0, column > 0, left[row] == right[column - 1], left[row - 1] == right[column] {
                    cost = min(cost, older[column - 1] + 1)
                }
                column += 1
                current[column] = cost
            }
            (older, previous) = (previous, current)
        }
        return previous[right.count]
    }
}
