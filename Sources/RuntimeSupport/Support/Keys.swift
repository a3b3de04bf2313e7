import SchemaIR

extension [Int64] {
    /// Keys that are in order already take one pass.
    @inline(never)
    func sorted(byOffsets precedes: (Int, Int) -> Bool) -> [Int64] {
        indices.dropFirst().contains { precedes($0, $0 - 1) }
            ? sortedOffsets(below: count, by: precedes).map { self[$0] } : self
    }

    func withoutRepeats() -> [Int64] {
        var seen: Set<Int64> = []
        return filter { seen.insert($0).inserted }
    }

    /// Sorts by a number for each key, and then by the keys themselves.
    func sorted(byRanks ranks: [Int64]) -> [Int64] {
        sorted(byOffsets: { (ranks[$0], self[$0]) < (ranks[$1], self[$1]) })
    }
}
