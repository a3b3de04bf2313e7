/// A hash table from tagged keys, which are never zero. Every row that is read or written passes through one, and
/// `Dictionary`'s keyed hashing would cost more than SQLite takes to produce the row.
struct KeyMap<Value> {
    private var entries: [(key: Int64, value: Value?)] = []
    private(set) var count: Int = 0

    var isEmpty: Bool { count == 0 }
    var values: [Value] { entries.compactMap(\.value) }

    subscript(key: Int64) -> Value? {
        @inline(__always) get { count == 0 ? nil : entries[position(of: key)].value }
    }

    @inline(__always)
    func contains(_ key: Int64) -> Bool { count != 0 && entries[position(of: key)].key != 0 }

    /// Adds the value unless the key is present, and says whether it did.
    @discardableResult
    mutating func insert(_ value: Value, at key: Int64) -> Bool {
        if count &* 2 >= entries.count { reserve(count &+ 1) }
        let position: Int = position(of: key)
        if entries[position].key != 0 { return false }
        entries[position] = (key, value)
        count &+= 1
        return true
    }

    mutating func remove(_ key: Int64) {
        guard contains(key) else { return }
        let mask: Int = entries.count &- 1
        var hole: Int = position(of: key)
        var next: Int = (hole &+ 1) & mask
        entries[hole] = (0, nil)
        count &-= 1
        // Close the gap, or a search for what lies beyond it would stop short.
        while entries[next].key != 0 {
            if (next &- home(of: entries[next].key)) & mask >= (next &- hole) & mask {
                entries.swapAt(hole, next)
                hole = next
            }
            next = (next &+ 1) & mask
        }
    }

    mutating func reserve(_ wanted: Int) {
        guard wanted &* 2 > entries.count else { return }
        var old: [(key: Int64, value: Value?)] = Array(
            repeating: (0, nil), count: max(16, 1 << (Int.bitWidth - (wanted * 2 - 1).leadingZeroBitCount)))
        swap(&old, &entries)
        while let entry = old.popLast() {
            if entry.key != 0 { entries[position(of: entry.key)] = entry }
        }
    }

    /// Neighbouring keys share a cache line, and lines are scattered so that runs of keys cannot pile up.
    @inline(__always)
    private func home(of key: Int64) -> Int {
        let scattered: UInt64 = (UInt64(bitPattern: key) &>> 2) &* 0x9E37_79B9_7F4A_7C15
        let line: Int = Int(
            truncatingIfNeeded: scattered &>> UInt64(truncatingIfNeeded: 64 &- entries.count.trailingZeroBitCount))
        return line ^ Int(truncatingIfNeeded: key & 3)
    }

    /// Where the key is, or the empty entry where it would go.
    @inline(__always)
    private func position(of key: Int64) -> Int {
        var position: Int = home(of: key)
        while entries[position].key != key && entries[position].key != 0 {
            position = (position &+ 1) & (entries.count &- 1)
        }
        return position
    }
}
