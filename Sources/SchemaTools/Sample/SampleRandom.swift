/// SplitMix64. It makes its own choices, since the standard library's may change between releases of Swift.
package struct SampleRandom {
    private var state: UInt64

    package init(seed: UInt64) { state = seed }

    package mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var mixed: UInt64 = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        mixed = (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
        return mixed ^ mixed >> 31
    }

    /// A number from 0 up to, but not including, a positive limit.
    package mutating func number(below limit: Int) -> Int { Int(next() % UInt64(max(1, limit))) }

    package mutating func oneIn(_ count: Int) -> Bool { number(below: count) == 0 }

    package mutating func pick<Element>(_ elements: [Element]) -> Element? {
        elements.isEmpty ? nil : elements[number(below: elements.count)]
    }

    package mutating func shuffled<Element>(_ elements: [Element]) -> [Element] {
        var result: [Element] = elements
        for offset in result.indices.dropFirst() { result.swapAt(offset, number(below: offset + 1)) }
        return result
    }
}
