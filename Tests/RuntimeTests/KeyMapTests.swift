import SchemaTestSupport
import Testing

@testable import RuntimeSupport

@Suite struct KeyMapTests {
    /// The keys move on like a window, so that pages are emptied and dropped while others are added.
    @Test(arguments: [1, 7, 1000] as [Int64]) func agreesWithADictionary(spacing: Int64) {
        var random = SeededGenerator(seed: Int(spacing))
        var map = KeyMap<Int>()
        var expected: [Int64: Int] = [:]
        for step in 0..<20_000 {
            let key = (Int64(step / 4 + random.number(in: 0...200)) * spacing).tagged(table: random.number(in: 0...1))
            if random.chance(step % 5000 < 2500 ? 70 : 10) {
                #expect(map.insert(step, at: key) == (expected[key] == nil))
                expected[key] = expected[key] ?? step
            } else if random.chance(10) {
                map.update(-step, at: key)
                expected[key] = expected[key].map { _ in -step }
            } else {
                map.remove(key)
                expected[key] = nil
            }
            #expect(map[key] == expected[key] && map.contains(key) == (expected[key] != nil))
        }
        #expect(expected.allSatisfy { map[$0.key] == $0.value })
        #expect(map.count == expected.count)
        #expect(map.values.sorted() == expected.values.sorted())
    }
}
