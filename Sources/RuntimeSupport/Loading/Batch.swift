/// Objects that were read together.
///
/// Say that a loop reads `author.books` for each of 10,000 fetched authors. The first touch loads one list, since it
/// may be the only one. The second looks like a loop, so it loads the lists of that author's whole page of 512.
///
/// Once the store has changed, it may do so again at each step of the loop, and most of a page would be loaded in vain.
/// So in each later epoch the loads start at one object, and double.
final class Batch {
    static let size: Int = 512
    /// A load that reads ahead stops once its rows hold this many bytes.
    static let weightLimit: Int = 8 << 20

    @exclusivity(unchecked) private(set) var keys: [Int64] = []
    /// By relationship, how many objects the next load is for.
    private var reaches: [Int: (epoch: Int32, count: Int)] = Dictionary()

    init(expecting count: Int = 0) { keys.reserveCapacity(count) }

    @inline(__always)
    func add(_ node: Node) {
        node.batch = self
        node.marks.batchOffset = Int32(truncatingIfNeeded: keys.count)
        keys.append(node.key)
    }

    /// The keys to load a relationship for, from the node's own on.
    func siblings(of node: Node, touching relationship: RelationshipMap, in epoch: Int32) -> [Int64]? {
        guard keys.count > 1 else { return nil }
        let known: (epoch: Int32, count: Int)? = reaches[relationship.number]
        let count: Int = known?.epoch == epoch ? known?.count ?? 1 : 1
        reaches[relationship.number] = (epoch, known == nil ? Batch.size : min(Batch.size, count * 2))
        return count == 1 ? nil : keys[...].page(of: count, around: Int(node.marks.batchOffset))
    }
}

extension ArraySlice<Int64> {
    /// The page that holds a position: first the keys from there on, and then those before it, nearest first.
    func page(of size: Int, around position: Int) -> [Int64] {
        let page: ArraySlice<Int64> = dropFirst(position / size * size).prefix(size)
        return Array(page.dropFirst(position % size)) + page.prefix(position % size).reversed()
    }
}
