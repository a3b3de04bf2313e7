/// Objects that were read together.
///
/// Say that a loop reads `author.books` for each of 10,000 fetched authors. The first touch loads one list, since it
/// may be the only one. The second looks like a loop, so it loads the lists of that author's whole page of 512.
final class Batch {
    static let size: Int = 512

    @exclusivity(unchecked) private(set) var keys: [Int64] = []
    private var touchedRelationships: Set<Int> = []

    func add(_ node: Node) {
        node.batch = self
        node.batchOffset = Int32(truncatingIfNeeded: keys.count)
        keys.append(node.key)
    }

    /// The keys to load a relationship for, along with a node's own.
    func siblings(of node: Node, touching relationship: RelationshipMap) -> ArraySlice<Int64>? {
        guard keys.count > 1, !touchedRelationships.insert(relationship.number).inserted else { return nil }
        return keys.dropFirst(Int(node.batchOffset) / Batch.size * Batch.size).prefix(Batch.size)
    }
}
