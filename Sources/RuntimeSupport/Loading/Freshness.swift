/// Says whether what is in memory still stands for the store.
///
/// Whatever was read in an earlier epoch is stale, and is read again when it is next touched. Say that another writer
/// moves a book from Ann to Bo. Until this context fetches, saves or refreshes, it shows the book with Ann on both sides.
/// Then the book's to-one and both lists turn stale together, so no two sides of a link disagree. If the writer is of
/// this container, just those three are put back by one epoch. Otherwise the epoch moves on. A lazy load does neither.
final class Freshness {
    /// How often a property or a table's set of rows has changed in this graph, and how many of those were inserts.
    struct Revision: Equatable {
        var edits: Int = 0
        var inserts: Int = 0
    }

    @exclusivity(unchecked) private(set) var epoch: Int32 = 0
    /// The state of the store that the epoch stands for.
    @exclusivity(unchecked) private(set) var version: StoreVersion?
    /// The state of the store whose values all the unedited objects in memory have, or newer ones.
    var refreshedVersion: StoreVersion?
    /// Whether the store is known to have newer values for objects that their edits keep from taking them.
    var editsAreBehind: Bool = false
    /// By table number and by `Property.topic`, once a live query has asked.
    @exclusivity(unchecked) private var revisions: [Revision] = []

    var hasLiveQueries: Bool { !revisions.isEmpty }

    @inline(__always)
    func hasValues(_ node: Node) -> Bool { node.marks.valueEpoch == epoch || node.state != .stored }

    @inline(__always)
    func hasLinks(_ node: Node) -> Bool { node.marks.linkEpoch == epoch || node.state != .stored }

    @inline(__always)
    func isLoaded(_ list: MemberList, of owner: Node) -> Bool {
        list.isComplete && (list.epoch == epoch || owner.state != .stored)
    }

    /// Whether a node may be handed out as it is. A stale one that nobody holds is read again, as if it had been
    /// swept, so that what an app sees does not depend on when sweeps happen.
    @inline(__always)
    func isUsable(_ node: Node) -> Bool { hasValues(node) || node.marks.isDirty || node.link.isAlive }

    func startEpoch() { epoch &+= 1 }
    func see(_ current: StoreVersion) {
        if version == nil { refreshedVersion = current }
        version = current
    }

    func outdate(_ node: Node) { (node.marks.valueEpoch, node.marks.linkEpoch) = (epoch &- 1, epoch &- 1) }
    func outdate(_ list: MemberList?) { list?.epoch = epoch &- 1 }

    func revision(of topic: Int, in mapping: SchemaMapping) -> Revision {
        if revisions.isEmpty { revisions = Array(repeating: Revision(), count: mapping.topicCount) }
        return revisions[topic]
    }

    func outdateQueries(on topic: Int) {
        if hasLiveQueries { revisions[topic].edits &+= 1 }
    }

    func noteInsert(in table: TableMap) { revisions[table.number].inserts &+= 1 }
}
