import SchemaIR

extension [Int64] {
    /// Keys that are in order already take one pass.
    @inline(never)
    func sorted(byOffsets precedes: (Int, Int) -> Bool) -> [Int64] {
        indices.dropFirst().contains { precedes($0, $0 - 1) }
            ? sortedOffsets(below: count, by: precedes).map { self[$0] } : self
    }

    func every(_ step: Int, from start: Int) -> [Int64] { stride(from: start, to: count, by: step).map { self[$0] } }

    func withoutRepeats() -> [Int64] {
        var seen: Set<Int64> = []
        return filter { seen.insert($0).inserted }
    }

    /// Sorts by a number for each key, and then by the keys themselves.
    func sorted(byRanks ranks: [Int64]) -> [Int64] {
        sorted(byOffsets: { (ranks[$0], self[$0]) < (ranks[$1], self[$1]) })
    }
}

// An app mostly changes a long list near one of its ends, so these work from both ends towards the middle.
extension ArraySlice<Int64> {
    func index(nearEitherEndOf key: Int64) -> Int? {
        withUnsafeBufferPointer { keys in
            for step in 0..<(keys.count + 1) / 2 {
                if keys[step] == key { return startIndex + step }
                if keys[keys.count &- 1 &- step] == key { return endIndex - 1 - step }
            }
            return nil
        }
    }

    /// Takes out a key that is there at most once.
    mutating func remove(_ key: Int64) {
        guard let index = index(nearEitherEndOf: key) else { return }
        if index == startIndex { removeFirst() } else { remove(at: index) }
    }

    /// Swaps up to `count` provisional keys for saved ones, in `lookup` too. Returns how many it did not find.
    mutating func rekey(_ count: Int, by saved: SavedKeys, lookup: inout Set<Int64>?) -> Int {
        var remaining: Int = count
        for step in 0..<self.count {
            if remaining <= 0 { break }
            let index: Int = step & 1 == 0 ? endIndex - 1 - step / 2 : startIndex + step / 2
            let (key, savedKey): (Int64, Int64) = (self[index], saved[self[index]])
            guard savedKey != key else { continue }
            self[index] = savedKey
            if lookup?.remove(key) != nil { lookup?.insert(savedKey) }
            remaining -= 1
        }
        return remaining
    }

    /// Changes the keys as an array, which copies nothing unless some have been dropped from an end.
    mutating func withArray<Result>(_ change: (inout [Int64]) -> Result) -> Result {
        var array = Array(self)
        self = []
        defer { self = array[...] }
        return change(&array)
    }
}

extension [Int64] {
    /// Changes the keys as a slice, without copying them.
    mutating func withSlice<Result>(_ change: (inout ArraySlice<Int64>) -> Result) -> Result {
        var slice: ArraySlice<Int64> = self[...]
        self = []
        defer { self = Array(slice) }
        return change(&slice)
    }
}
