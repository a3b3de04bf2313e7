/// The failures of getters and setters, which cannot throw. Each is logged once, and then fails a save.
///
/// | Kind | Example | Fails |
/// |---|---|---|
/// | A failure | A relationship cannot be loaded, and reads as empty | Every save, until a rollback or a refresh |
/// | A refused link | `book.author = deletedAuthor` | Every save, until the link is taken back |
/// | A dropped edit | An edit to a placeholder | One save, since nothing is left to mend |
final class DeferredErrors {
    private struct RefusedLink {
        /// The end that is not deleted. It is its save that fails.
        let holder: Node
        let relationship: RelationshipMap
        let other: Node
        let error: PersistenceError
    }

    private let notifier: Notifier
    private var failure: PersistenceError?
    /// A failure of an earlier turn of the main actor, which the autosave holds against that turn alone.
    private(set) var heldFailure: PersistenceError?
    private var droppedEdit: PersistenceError?
    @exclusivity(unchecked) private var refusedLinks: [RefusedLink] = []
    private var logged: Set<PersistenceError> = []

    init(_ notifier: Notifier) { self.notifier = notifier }

    var loadFailure: PersistenceError? { failure ?? heldFailure }
    var hasFailure: Bool { loadFailure != nil }
    var hasRefusedLinks: Bool { !refusedLinks.isEmpty }

    func hasChanges(in objects: IdentityMap) -> Bool {
        droppedEdit != nil || refusedLinks.contains { $0.holder.isManaged && !objects.isDeleted($0.holder) }
    }

    /// Logs a failure, unless it has been logged since the last rollback or complete save.
    func report(_ error: PersistenceError) {
        if logged.insert(error).inserted { logFailure(error.description, kind: error.kind.description) }
    }

    // MARK: Failures

    func record(_ error: any Error) {
        report(PersistenceError(error))
        failure = failure ?? PersistenceError(error)
        // A getter delivers no notices, and the failure must not wait for some later turn's edit.
        notifier.onEdit?()
    }

    func throwFailure() throws {
        if let loadFailure { throw loadFailure }
    }

    /// Ends a turn of the main actor, and returns its failure. One that is not `held` has no edits to protect.
    func takeFailure(holding isHeld: Bool) -> PersistenceError? {
        defer { failure = nil }
        if isHeld { heldFailure = heldFailure ?? failure }
        return failure
    }

    func clearFailures() { (failure, heldFailure) = (nil, nil) }

    // MARK: Dropped edits

    func dropEdit(_ error: PersistenceError) {
        report(error)
        droppedEdit = droppedEdit ?? error
        notifier.noteEdit()
    }

    func takeDroppedEdit() -> PersistenceError? {
        guard let error = droppedEdit else { return nil }
        droppedEdit = nil
        notifier.notify(.hasChanges)
        return error
    }

    // MARK: Refused links

    func refuseLink(from holder: Node, _ relationship: RelationshipMap, to other: Node, _ error: PersistenceError) {
        report(error)
        refusedLinks.append(RefusedLink(holder: holder, relationship: relationship, other: other, error: error))
    }

    /// Why the first of some nodes that holds a refused link cannot be saved.
    func refusal(where isSaved: (Node) -> Bool) -> PersistenceError? {
        refusedLinks.first { isSaved($0.holder) }?.error
    }

    func hasRefusedLink(_ property: Property, of node: Node) -> Bool {
        refusedLinks.contains { $0.holder == node && $0.relationship === property }
    }

    /// Takes back the refused links of a relationship, or only the one to `member`, from either end. Returns their holders.
    func withdrawLinks(_ relationship: RelationshipMap, of node: Node, to member: Node?) -> [Node] {
        var holders: [Node] = []
        refusedLinks.removeAll { link in
            let isMeant: Bool =
                (link.holder == node && link.relationship === relationship && link.other == member ?? link.other)
                || (link.other == node && link.relationship === relationship.inverse
                    && link.holder == member ?? link.holder)
            if isMeant { holders.append(link.holder) }
            return isMeant
        }
        return holders
    }

    func takeRefusedLinks(from source: DeferredErrors, heldBy hasMoved: (Node) -> Bool) {
        guard source.hasRefusedLinks else { return }
        refusedLinks += source.refusedLinks.filter { hasMoved($0.holder) }
        source.refusedLinks.removeAll { hasMoved($0.holder) }
    }

    /// For when the context has no changes left. A detached object keeps its refused links.
    func reset() {
        refusedLinks.removeAll { $0.holder.state != .detached }
        logged = []
    }
}
