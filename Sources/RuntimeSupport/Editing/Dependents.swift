/// The unsaved objects that have no use without one object, and that object itself if it is unsaved too.
///
/// Take a new order with two new lines, one of them for a new product. The lines are parts of the order. The product
/// depends on it too, unless it is linked to anything else. What the app has inserted itself depends on nothing.
struct Dependents {
    private(set) var nodes: [Node] = []
    private var tags: KeyMap<Void> = KeyMap()

    /// - Parameter ignored: The slots of the object's relationships that are not followed.
    init(of start: Node, in graph: ObjectGraph, ignoring ignored: [Int] = []) {
        if start.state != .stored { add(start) }
        var (waiting, kept): ([Node], KeyMap<Void>) = ([start], KeyMap())
        start.forEachLink { relationship, key in
            if ignored.contains(relationship.slot) { kept.insert((), at: relationship.destination.table.tag(key)) }
        }
        while let current = waiting.popLast() {
            current.forEachLink { relationship, key in
                guard key.isProvisional, let other = graph.objects.node(key, in: relationship.destination.table),
                    other.state != .deleted, !contains(other.tag), !kept.contains(other.tag)
                else { return }
                guard !(other.marks.isInsertedByName && other.isManaged),
                    relationship.holdsParts || !isTied(other, beyond: start, in: graph)
                else { return }
                add(other)
                waiting.append(other)
            }
        }
    }

    func contains(_ tag: Int64) -> Bool { tags.contains(tag) }

    private mutating func add(_ node: Node) {
        tags.insert((), at: node.tag)
        nodes.append(node)
    }

    private func isTied(_ node: Node, beyond start: Node, in graph: ObjectGraph) -> Bool {
        var others: [Int64] = LinkReverter(graph: graph).oneWayHolders(of: node).map(\.holder.tag)
        node.forEachLink { others.append($0.destination.table.tag($1)) }
        return others.contains { $0 != start.tag && $0 != node.tag && !contains($0) }
    }
}
