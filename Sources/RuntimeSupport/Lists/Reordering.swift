/// A change to the order of a list.
package enum Reordering {
    /// Moves one member, so that it ends up at the position.
    case move(from: Int, to: Int)
    /// Moves members to just before the one that is now at the position.
    case gather(Set<Int>, before: Int)
    case swap(Int, Int)
    case reverse
    /// Puts members at a position, counted without them.
    case place([Int64], at: Int)
    /// Puts members first, in this order.
    case arrange([Int64])

    /// Returns the keys that it moved. A position past the end is a programming error, unless it is below `formerCount`.
    /// Then nothing moves from there, and what was to go there goes to the end.
    package func apply(to keys: inout [Int64], formerCount: Int) -> [Int64] {
        let count: Int = keys.count
        func isPastTheEnd(_ position: Int) -> Bool {
            precondition((0..<max(count, formerCount)).contains(position), "Index out of range")
            return position >= count
        }
        func gap(_ position: Int) -> Int { position > 0 && isPastTheEnd(position - 1) ? count : position }
        switch self {
        case .move(let source, let destination):
            guard !isPastTheEnd(source) else { return [] }
            let target: Int = isPastTheEnd(destination) ? count - 1 : destination
            keys.insert(keys.remove(at: source), at: target)
            return source == target ? [] : [keys[target]]
        case .gather(let offsets, let destination):
            let chosen: Set<Int> = offsets.filter { !isPastTheEnd($0) }
            let moving: [Int64] = keys.indices.filter(chosen.contains).map { keys[$0] }
            return Reordering.place(moving, at: gap(destination) - chosen.count { $0 < destination }).apply(
                to: &keys, formerCount: 0)
        case .swap(let first, let second):
            guard !isPastTheEnd(first), !isPastTheEnd(second), first != second else { return [] }
            keys.swapAt(first, second)
            return [keys[first], keys[second]]
        case .reverse:
            keys.reverse()
            return Array(keys.dropLast())
        case .place(let moving, let position):
            let target: Int = gap(position)
            if moving.count == 1, let source = keys.lastIndex(of: moving[0]) {
                return Reordering.move(from: source, to: min(target, count - 1)).apply(to: &keys, formerCount: 0)
            }
            let before: [Int64] = keys
            keys.removeAll(where: Set(moving).contains)
            keys.insert(contentsOf: moving, at: min(target, keys.count))
            return keys == before ? [] : moving
        case .arrange(let wanted):
            var offsets: [Int64: Int] = [:]
            for (offset, key) in keys.enumerated() { offsets[key] = offset }
            let order: [Int] = (wanted + keys).compactMap { offsets.removeValue(forKey: $0) }
            let staying: Set<Int> = Reordering.longestRisingRun(in: order)
            let moved: [Int64] = order.filter { !staying.contains($0) }.map { keys[$0] }
            keys = order.map { keys[$0] }
            return moved
        }
    }

    /// The most numbers that already stand in rising order, so that a save writes only the others. Of 1 2 3 0, they are
    /// 1 2 3: the member that was first has gone to the end, and nothing else has moved.
    private static func longestRisingRun(in order: [Int]) -> Set<Int> {
        // `ends[n]` is the least number in which a run of n + 1 ends, and `previous` leads back through that run.
        var ends: [Int] = []
        var previous: [Int] = Array(repeating: -1, count: order.count)
        for number in order {
            var (low, high): (Int, Int) = (0, ends.count)
            while low < high {
                let middle: Int = (low + high) / 2
                if ends[middle] < number { low = middle + 1 } else { high = middle }
            }
            if low > 0 { previous[number] = ends[low - 1] }
            if low == ends.count { ends.append(number) } else { ends[low] = number }
        }
        var run: Set<Int> = []
        var number: Int = ends.last ?? -1
        while number >= 0 {
            run.insert(number)
            number = previous[number]
        }
        return run
    }
}
