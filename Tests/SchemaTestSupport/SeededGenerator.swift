/// SplitMix64. Its helpers avoid the standard library's, whose results for a seed may change between releases.
package struct SeededGenerator: RandomNumberGenerator {
    private var state: UInt64

    package init(seed: Int) { state = UInt64(truncatingIfNeeded: seed) }

    package mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var value: UInt64 = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
        value = (value ^ (value >> 27)) &* 0x94D0_49BB_1331_11EB
        return value ^ (value >> 31)
    }

    package mutating func number(in range: ClosedRange<Int>) -> Int {
        range.lowerBound + Int(next() % UInt64(range.count))
    }
    package mutating func chance(_ percent: Int) -> Bool { number(in: 1...100) <= percent }
    package mutating func pick<Item>(_ items: [Item]) -> Item { items[number(in: 0...items.count - 1)] }
}
