/// The offsets below a count, in an order that keeps equal ones as they are.
///
/// Each use of the standard sort adds its own copy to an app, of about 5 KB. So what an app links sorts through this.
@inline(never)
package func sortedOffsets(below count: Int, by precedes: (Int, Int) -> Bool) -> [Int] {
    (0..<count).sorted(by: precedes)
}

extension Sequence {
    /// Sorts by a text, as `<` orders those.
    @inline(__always)
    package func sorted(on key: (Element) -> String) -> [Element] {
        let items = Array(self)
        let keys: [String] = items.map(key)
        return sortedOffsets(below: items.count) { keys[$0] < keys[$1] }.map { items[$0] }
    }
}

extension [String] {
    /// The offset of each text, or of the first where it repeats.
    package var places: [String: Int] {
        @inline(never) get {
            var places: [String: Int] = Dictionary(minimumCapacity: count)
            for offset in indices.reversed() { places[self[offset]] = offset }
            return places
        }
    }

    @inline(never)
    package func alphabetical() -> [String] { sorted(on: \.self) }
}
