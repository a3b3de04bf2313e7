/// Puts a graph's edits on top of what the store now holds. It runs under the write lock, so no new conflict can follow.
struct ConflictResolver {
    let graph: ObjectGraph

    func resolve(by policy: ModelContext.ConflictPolicy) throws {
        let edited: [Node] = graph.changes.dirty
        let asRead: [[Node.Original]] = edited.map(\.originals)
        try Refresher(graph: graph).refresh(.all)
        guard policy == .theirsWin else { return }
        graph.copies.freezeAll(in: graph)
        for (node, originals) in zip(edited, asRead) {
            for original in originals where node.original(at: original.slot)?.isStored(like: original.value) == false {
                LinkReverter(graph: graph).revert(original.slot, of: node)
            }
        }
        // The links that have come back may change what the deletes take.
        Deleter(graph: graph).reapplyRules()
        graph.session?.forgetUnsavedChanges()
    }
}
