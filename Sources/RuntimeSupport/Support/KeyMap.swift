/// A table from tagged keys, which are never below 2^49. Every row that is read or written passes through one, and
/// `Dictionary`'s keyed hashing would cost more than SQLite takes to produce the row.
///
/// Sixteen neighbouring keys share a page, and only pages are hashed. So a run of rows touches memory in order, and is
/// freed in the order in which it was made, which keeps the heap from fragmenting. A small table has a page for each
/// key, since the few rows of one screen are seldom neighbours.
struct KeyMap<Value> {
    private static var largestWithoutPages: Int { 256 }

    /// How many of a key's bits say where it is in its page.
    private var pageBits: Int = 0
    /// Open addressing. A page number of zero marks a free entry.
    private var directory: ContiguousArray<(page: Int64, start: Int)> = []
    /// The pages, in the order in which they were first needed.
    private var slots: [Value?] = []
    private(set) var count: Int = 0

    private var pageSize: Int { 1 &<< pageBits }

    var isEmpty: Bool { count == 0 }
    var values: [Value] { slots.compactMap { $0 } }

    subscript(key: Int64) -> Value? {
        @inline(__always) get { slot(of: key).flatMap { slots[$0] } }
    }

    @inline(__always)
    func contains(_ key: Int64) -> Bool { slot(of: key).map { slots[$0] != nil } ?? false }

    /// Adds the value unless the key is present, and says whether it did.
    @discardableResult
    @inline(__always)
    mutating func insert(_ value: Value, at key: Int64) -> Bool {
        let slot: Int = slot(of: key) ?? addSlot(for: key)
        if slots[slot] != nil { return false }
        slots[slot] = value
        count &+= 1
        return true
    }

    /// Replaces the value of a key that is present.
    mutating func update(_ value: Value, at key: Int64) {
        if let slot = slot(of: key), slots[slot] != nil { slots[slot] = value }
    }

    mutating func remove(_ key: Int64) {
        guard let slot = slot(of: key), slots[slot] != nil else { return }
        slots[slot] = nil
        count &-= 1
    }

    @inline(never)
    private func slot(of key: Int64) -> Int? {
        if directory.isEmpty { return nil }
        let entry: (page: Int64, start: Int) = directory[position(of: key &>> pageBits)]
        return entry.page == 0 ? nil : entry.start &+ offset(of: key)
    }

    @inline(__always)
    private func offset(of key: Int64) -> Int { Int(truncatingIfNeeded: key) & (pageSize &- 1) }

    /// Where the page is in the directory, or the free entry where it would go.
    @inline(__always)
    private func position(of page: Int64) -> Int {
        let scattered: UInt64 = UInt64(bitPattern: page) &* 0x9E37_79B9_7F4A_7C15
        var position: Int = Int(
            truncatingIfNeeded: scattered &>> UInt64(truncatingIfNeeded: 64 &- directory.count.trailingZeroBitCount))
        while directory[position].page != page && directory[position].page != 0 {
            position = (position &+ 1) & (directory.count &- 1)
        }
        return position
    }

    /// Takes a key whose page is missing.
    private mutating func addSlot(for key: Int64) -> Int {
        if pageBits == 0, count >= KeyMap.largestWithoutPages {
            startPaging()
            if let slot = slot(of: key) { return slot }
        }
        if (slots.count &>> pageBits) * 2 >= directory.count { makeRoom() }
        directory[position(of: key &>> pageBits)] = (key &>> pageBits, slots.count)
        for _ in 0..<pageSize { slots.append(nil) }
        return slots.count - pageSize + offset(of: key)
    }

    /// In the order of `slots`.
    private var pageNumbers: [Int64] {
        var pages: [Int64] = Array(repeating: 0, count: slots.count &>> pageBits)
        for entry in directory where entry.page != 0 { pages[entry.start &>> pageBits] = entry.page }
        return pages
    }

    private mutating func startPaging() {
        var paged = KeyMap()
        paged.pageBits = 4
        for (key, value) in zip(pageNumbers, slots) {
            if let value { paged.insert(value, at: key) }
        }
        self = paged
    }

    /// Drops the pages that have been emptied, and sizes the directory for at least twice as many as are left.
    @_optimize(speed)
    private mutating func makeRoom() {
        var pages: [Int64] = pageNumbers
        var kept: Int = 0
        for offset in pages.indices {
            let range: Range<Int> = offset * pageSize..<(offset + 1) * pageSize
            guard range.contains(where: { slots[$0] != nil }) else { continue }
            if kept < offset {
                for slot in range { slots.swapAt(slot, slot - (offset - kept) * pageSize) }
            }
            pages[kept] = pages[offset]
            kept += 1
        }
        slots.removeLast(slots.count - kept * pageSize)
        let highest: Int = kept == 0 ? 3 : max(63, kept * 4 - 1)
        directory = ContiguousArray(repeating: (0, 0), count: 1 << (Int.bitWidth - highest.leadingZeroBitCount))
        if pageBits == 0 { slots.reserveCapacity(directory.count / 2) }
        for offset in 0..<kept { directory[position(of: pages[offset])] = (pages[offset], offset * pageSize) }
    }
}
