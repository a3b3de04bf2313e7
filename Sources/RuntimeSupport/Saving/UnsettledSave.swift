/// A save whose commit may or may not have gone through. The context holds it until the store can say which.
///
/// A failed save changes nothing in memory. So if it was committed after all, and nothing has been edited since, the same save
/// only has to be taken in with the receipt that it would have had. If it was not committed, its edits are simply still there.
struct UnsettledSave {
    let commit: UncertainCommit
    let turn: Turn?
    /// What it deleted and stamped. Those rested on the store, and cannot be worked out again.
    let deletes: PendingDeletes
    let stamps: (rows: [ChangeSet.Stamps], time: Double)
    let editCount: Int
}

extension Saver {
    /// Finds out what became of an unsettled save, and says whether that has left nothing more to write.
    func settle() throws -> Bool {
        guard let save = graph.access.unsettled else { return false }
        let isCommitted: Bool = try save.commit.isCommitted()
        guard !isCommitted || save.editCount == graph.notifier.editCount else {
            throw PersistenceError(
                .conflict,
                "the save whose outcome was unknown was committed, but the context has been edited since. Roll back, and make the "
                    + "later edits again")
        }
        abandonUnsettledSave()
        if isCommitted { try write(save.turn, takingIn: save) }
        return isCommitted && save.turn == nil
    }

    /// Whatever the store then holds is read again.
    func abandonUnsettledSave() {
        guard let save = graph.access.unsettled.take() else { return }
        save.commit.close()
        graph.freshness.editsAreBehind = true
    }
}
