/// Saves the main context's changes turn by turn, so that one bad edit keeps no unrelated one from being saved.
///
/// Say that turn 1 gives a trip an invalid name and adds a sight to it. It cannot be saved, and is held back whole. Turn
/// 2 inserts another trip. Both together fail again, but the two have no object in common, so turn 2 is saved alone.
/// Turn 3 renames the sight, which is one of turn 1's objects, so it joins turn 1. Once the name is mended, they are saved
/// in one transaction.
struct TurnSaver {
    /// Oldest first. No two overlap.
    private var held: [Turn] = []

    /// Ends a turn, and saves all that can be. Returns why something is held back, and any failure that left nothing unsaved.
    mutating func save(_ graph: ObjectGraph) -> (holdsBack: PersistenceError?, other: PersistenceError?) {
        let recent: Turn? = graph.changes.endTurn()
        // The app has saved or rolled back since.
        if recent == nil { held = [] }
        if graph.errors.heldFailure == nil {
            for offset in held.indices { held[offset].failure = nil }
        }
        let hasChanges: Bool = recent?.hasChanges(in: graph) ?? graph.changes.hasChanges
        let failure: PersistenceError? = graph.errors.takeFailure(holding: hasChanges)
        guard let error = graph.errors.heldFailure ?? attempt(nil, in: graph) else {
            held = []
            return (nil, failure)
        }
        var turn: Turn = recent ?? Turn(allOf: graph)
        turn.failure = hasChanges ? failure : nil
        if !turn.isEmpty { hold(turn, in: graph) }
        let reason: PersistenceError? = held.count > 1 && error.kind != .busy ? saveEach(in: graph) : error
        if let reason, reason.kind != .busy { graph.errors.report(reason) }
        return (reason, hasChanges ? nil : failure)
    }

    private func attempt(_ turn: Turn?, in graph: ObjectGraph) -> PersistenceError? {
        do { try Saver(graph: graph).write(turn) } catch { return PersistenceError(error) }
        return nil
    }

    /// Adds a turn, joined with all that it overlaps.
    private mutating func hold(_ turn: Turn, in graph: ObjectGraph) {
        guard !held.isEmpty else {
            held = [turn]
            return
        }
        var (turn, footprint): (Turn, Footprint) = (turn, turn.footprint(in: graph))
        var footprints: [Footprint] = held.map { $0.footprint(in: graph) }
        while let offset = footprints.firstIndex(where: footprint.overlaps) {
            footprint.merge(footprints.remove(at: offset))
            turn.merge(held.remove(at: offset))
        }
        held.append(turn)
    }

    /// Tries the newest first, since it may mend an older one. Returns why the newest that is left failed.
    private mutating func saveEach(in graph: ObjectGraph) -> PersistenceError? {
        for offset in held.indices.reversed() {
            // Only an edit to one of its objects can mend these.
            if [.invalidValue, .missingRelationship].contains(held[offset].error?.kind) { continue }
            guard let error = held[offset].failure ?? attempt(held[offset], in: graph) else {
                held.remove(at: offset)
                continue
            }
            if error.kind == .busy { return error }
            graph.errors.report(error)
            held[offset].error = error
        }
        // Two turns may swap unique values, which neither can save alone.
        let isDuplicate: (Turn) -> Bool = { $0.error?.kind == .uniqueViolation }
        var swap = Turn()
        for turn in held where isDuplicate(turn) { swap.merge(turn) }
        if (2..<max(2, held.count)).contains(held.count(where: isDuplicate)), attempt(swap, in: graph) == nil {
            held.removeAll(where: isDuplicate)
        }
        return held.last?.error
    }
}
