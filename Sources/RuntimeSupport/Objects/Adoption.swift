/// Moves objects that are in no context from one graph to another, since only nodes of one graph can be linked.
///
/// `Book(title: "Lathe", author: author)` makes a book with no graph, which moves into the author's. If neither is in a
/// context, the smaller cluster moves into the larger. An object that is in a context never moves.
struct Adoption {
    let graph: ObjectGraph

    /// Brings two objects into one graph, unless they are tied to different contexts.
    static func unite(_ first: PersistentObject, _ second: PersistentObject) {
        let (heavy, light): (PersistentObject, PersistentObject) =
            weight(of: first) >= weight(of: second) ? (first, second) : (second, first)
        if !Adoption(graph: heavy.makeGraph()).adopt(light) { _ = Adoption(graph: light.makeGraph()).adopt(heavy) }
    }

    /// Moves an object here, with all that it is linked to. It fails if any of those is in another context.
    @inline(__always)
    func adopt(_ object: PersistentObject) -> Bool {
        guard let source = object.graph else {
            graph.objects.addDetached(object.node)
            object.graph = graph
            return true
        }
        return source === graph || adopt(object.node, from: source)
    }

    private static func weight(of object: PersistentObject) -> Int {
        guard let graph = object.graph else { return 0 }
        return object.node.isManaged ? .max : graph.session != nil ? .max - 1 : graph.objects.count
    }

    private func adopt(_ start: Node, from source: ObjectGraph) -> Bool {
        guard let moving = source.session == nil ? source.objects.all : Adoption(graph: source).cluster(around: start)
        else { return false }
        source.copies.freezeAll(in: source)
        for node in moving {
            if source.session != nil {
                source.objects.remove(node)
                node.annotations?.lastDestinations = [:]
            }
            graph.objects.addDetached(node)
            node.object?.graph = graph
        }
        graph.errors.takeRefusedLinks(from: source.errors) { graph.objects.node($0.key, in: $0.entity.table) == $0 }
        graph.notifier.takeObservers(from: source.notifier, of: graph.mapping)
        return true
    }

    /// A detached node and those linked to it, or nil if a link ties them to this context.
    private func cluster(around start: Node) -> [Node]? {
        var cluster: [Node] = [start]
        var tags: Set<Int64> = [start.tag]
        var next: Int = 0
        while next < cluster.count {
            let current: Node = cluster[next]
            guard current.state == .detached else { return nil }
            next += 1
            graph.objects.cutLinksToTombstones(of: current)
            var isTied: Bool = false
            current.forEachLink { relationship, key in
                guard let other = graph.objects.node(key, in: relationship.destination.table) else {
                    isTied = true
                    return
                }
                if tags.insert(other.tag).inserted { cluster.append(other) }
            }
            if isTied { return nil }
            guard next == cluster.count, graph.mapping.relationships.contains(where: { $0.inverse == nil }) else {
                continue
            }
            for holder in graph.objects.detached {
                holder.forEachLink { relationship, key in
                    if tags.contains(relationship.destination.table.tag(key)), tags.insert(holder.tag).inserted {
                        cluster.append(holder)
                    }
                }
            }
        }
        return cluster
    }
}
