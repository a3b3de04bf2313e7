import SchemaStore
import SchemagenCSQLite

/// The latest saves of one container, and the proof that nothing else has changed the store between them.
///
/// SQLite tells a connection only that something was committed. The store's `revision` counts saves, but an edit in the
/// `sqlite3` shell leaves it alone. So a connection that does nothing else, the witness, looks at the store just before
/// each of the container's commits and just after. Whatever else it finds changed starts a new era:
///
/// ```text
/// era 1                           | era 2
/// revision 7 - save - 8 - save - 9 - outside edit - 9 - save - 10
/// ```
///
/// A context that last read at (1, 7) and now reads at (1, 9) has missed exactly two saves. From (1, 9) to (2, 10) it
/// cannot know what it missed. Any thread may use the journal.
final class SaveJournal: Sendable {
    private struct State {
        /// Nil for a store that only this container can write.
        var witness: Connection?
        /// The witness's data version when the era last held.
        var seen: UInt32?
        var era: Int64 = 0
        /// Set while one of the container's writers holds the write lock, so that nobody can commit.
        var isLocked: Bool = false
        /// Set from before a commit until the witness has looked at it.
        var isSaving: Bool = false
        /// The saves that led to `revision`, oldest first.
        var saves: [SaveSummary] = []
        var revision: Int64 = 0
        var size: Int = 0
        /// The latest revision that the container has seen, and how often that was not of its own making.
        var foreign: (revision: Int64, count: Int64) = (-1, 0)

        mutating func see(revision: Int64) {
            if revision != foreign.revision { foreign = (revision, foreign.count + 1) }
        }

        /// Says whether the store is as it was at the last look. If not, and no save explains it, the era is over.
        mutating func look() -> Bool {
            guard let witness else { return true }
            let present: UInt32? = witness.pollDataVersion()
            // A long transaction may start the log again, which looks like a commit.
            if isLocked { seen = present ?? seen }
            if present != nil, present == seen { return true }
            if !isSaving { (seen, era, saves, size) = (present, era + 1, [], 0) }
            return present == nil
        }
    }

    /// Between the two, the older half is dropped.
    private static let limits: (saves: Int, size: Int) = (2048, 4 * SaveSummary.sizeLimit)

    private let state: Locked<State>

    init(witness: Connection?) { state = Locked(State(witness: witness, seen: witness?.pollDataVersion())) }

    /// Read it before a snapshot begins, for `mark`.
    var era: Int64 { state.withLock { $0.era } }

    /// The mark of a snapshot. It is nil if the era has ended since it began, since the snapshot may be on either side.
    func mark(at revision: Int64, begunIn era: Int64) -> StoreVersion.Mark? {
        wait { state in state.look() || !state.isSaving }
        return self.era == era ? StoreVersion.Mark(era: era, revision: revision) : nil
    }

    /// Call it once the write lock is taken, `willUnlock` just before that is given up, and `endSave` just after.
    func beginSave(at revision: Int64) -> StoreVersion.Mark {
        wait { state in
            if state.isSaving { return false }
            _ = state.look()
            state.see(revision: revision)
            state.isLocked = true
            return true
        }
        return StoreVersion.Mark(era: era, revision: revision)
    }

    func willUnlock() { state.withLock { ($0.isLocked, $0.isSaving) = (false, true) } }

    /// A number that changes when another container or process has saved, given a revision that was just read.
    func countForeignSaves(at revision: Int64) -> Int64 {
        state.withLock { state in
            // A revision that may be the container's own is left for the next look.
            if !state.isSaving, revision > state.foreign.revision { state.see(revision: revision) }
            return state.foreign.count
        }
    }

    /// Takes nil after a save that failed. `isLatest` says whether nothing has been committed after the save.
    func endSave(_ save: (summary: SaveSummary, revision: Int64)?, isLatest: () -> Bool) {
        state.withLock { state in
            state.isSaving = false
            guard let save else { return }
            state.foreign.revision = save.revision
            let present: UInt32? = state.witness?.pollDataVersion()
            guard state.witness == nil || isLatest() else { return }
            (state.seen, state.revision) = (present, save.revision)
            state.saves.append(save.summary)
            state.size += min(save.summary.size, SaveSummary.sizeLimit)
            guard state.saves.count > SaveJournal.limits.saves || state.size > SaveJournal.limits.size else { return }
            state.saves.removeFirst(state.saves.count / 2)
            state.size = state.saves.reduce(0) { $0 + min($1.size, SaveSummary.sizeLimit) }
        }
    }

    /// All that was committed between two marks, or nil if that is not known in detail.
    func saves(from old: StoreVersion.Mark?, to new: StoreVersion.Mark?) -> [SaveSummary]? {
        guard let old, let new, old.era == new.era, old.revision <= new.revision else { return nil }
        if old.revision == new.revision { return [] }
        return state.withLock { state in
            let first: Int64 = state.revision - Int64(state.saves.count)
            guard state.era == new.era, old.revision >= first, new.revision <= state.revision else { return nil }
            let saves = Array(state.saves[Int(old.revision - first)..<Int(new.revision - first)])
            return saves.allSatisfy { $0.size <= SaveSummary.sizeLimit } ? saves : nil
        }
    }

    func withWitness(_ body: (Connection) -> Void) { state.withLock { $0.witness.map(body) } }

    /// The wait is only for a save that has given up the write lock to call `endSave`.
    private func wait(until isDone: (inout State) -> Bool) {
        while !state.withLock(isDone) { sqlite3_sleep(0) }
    }
}
