import SchemaIR

/// How many links each object may have at either end of a link.
struct LinkLimits {
    let link: Link
    /// For each owner of the first side, and for each of its destinations.
    private(set) var counts: (owner: ClosedRange<Int>, member: ClosedRange<Int>)

    /// A to-one among `distinct` gets a destination of its own for each object, as a unique constraint wants.
    init(_ link: Link, distinct: Set<PropertyPath>) {
        self.link = link
        counts = (link.first.property.counts, link.second?.property.counts ?? 0...Int.max)
        if distinct.contains(link.first.path), counts.member.lowerBound <= 1 {
            counts.member = counts.member.lowerBound...min(1, counts.member.upperBound)
        }
    }

    /// The fewest owners and members, no fewer than those given, among which the counts can be met.
    func fit(owners: Int, members: Int) -> (owners: Int, members: Int) {
        func needed(by count: Int, each: Int, atMost most: Int) -> Int {
            count == 0 || each == 0 ? 0 : max(each, (product(count, each) - 1) / max(1, most) + 1)
        }
        return (
            max(owners, needed(by: members, each: counts.member.lowerBound, atMost: counts.owner.upperBound)),
            max(members, needed(by: owners, each: counts.owner.lowerBound, atMost: counts.member.upperBound))
        )
    }

    /// Pairs of an owner and a member. With `hasFewLinks`, every object has about one link; otherwise some have none and
    /// others several.
    func pairs(owners: [Int64], members: [Int64], hasFewLinks: Bool, random: inout SampleRandom) -> [(Int64, Int64)] {
        var (owners, members): ([Int64], [Int64]) = (random.shuffled(owners), random.shuffled(members))
        if link.isSymmetric { return mutualPairs(among: owners, hasFewLinks: hasFewLinks) }
        let least: Int = max(
            product(owners.count, counts.owner.lowerBound), product(members.count, counts.member.lowerBound))
        func room() -> Int {
            min(
                product(owners.count, min(members.count, counts.owner.upperBound)),
                product(members.count, min(owners.count, counts.member.upperBound)))
        }
        func thin(_ keys: inout [Int64], by count: Int, counts: ClosedRange<Int>, partners: Int) {
            let fewer: Int = keys.count - count
            if counts.lowerBound == 0, product(fewer, min(partners, counts.upperBound)) >= least {
                keys.removeLast(count)
            }
        }
        if !hasFewLinks {
            thin(&owners, by: (owners.count + 2) / 5, counts: counts.owner, partners: members.count)
            thin(&members, by: members.count / 3, counts: counts.member, partners: owners.count)
        }
        let total: Int = min(room(), max(least, hasFewLinks ? min(owners.count, members.count) : 2 * owners.count))
        if total == 0 { return [] }
        // Both ends take turns, which spreads the links evenly. Shifting after each full period avoids repeats.
        let period: Int = product(owners.count / commonDivisor(owners.count, members.count), members.count)
        return (0..<total).map { (owners[$0 % owners.count], members[($0 + $0 / period) % members.count]) }
    }

    /// Objects are linked when their places add up to less than the number wanted, counting around the circle.
    private func mutualPairs(among keys: [Int64], hasFewLinks: Bool) -> [(Int64, Int64)] {
        let count: Int = counts.owner.lowerBound == 0 && !hasFewLinks ? keys.count - keys.count / 4 : keys.count
        let each: Int = min(count, counts.owner.upperBound, max(counts.owner.lowerBound, hasFewLinks ? 1 : 2))
        return (0..<count).flatMap { place in (0..<each).map { (keys[place], keys[($0 + count - 1 - place) % count]) } }
    }

    private func product(_ left: Int, _ right: Int) -> Int {
        let (result, overflows): (Int, Bool) = left.multipliedReportingOverflow(by: right)
        return overflows ? .max : result
    }

    private func commonDivisor(_ left: Int, _ right: Int) -> Int {
        right == 0 ? left : commonDivisor(right, left % right)
    }
}
