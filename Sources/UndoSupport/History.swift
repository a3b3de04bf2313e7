import RuntimeSupport

/// One context's undo and redo stacks.
///
/// No edit is recorded as it happens. The context already knows how it differs from the store, and a step is the way from
/// that difference at one boundary to the difference at the next. Say that a title is saved as A, set to B in a group, and
/// then set to C and saved. The group ends at {A to B}. The save finds {A to C}, and so its own step is {B to C}.
///
/// An undo is measured in the same way, which gives the step that redoes it.
package final class History {
    package enum Direction: Sendable {
        case undo, redo

        package var opposite: Direction { self == .undo ? .redo : .undo }
    }

    /// Is told the id of each step that the app's own edits add.
    package struct Follower {
        package weak var owner: AnyObject?
        fileprivate let didAdd: (Int) -> Void

        package init(owner: AnyObject, didAdd: @escaping (Int) -> Void) { (self.owner, self.didAdd) = (owner, didAdd) }
    }

    private struct Stacks {
        var undo: [Step] = []
        var redo: [Step] = []
        /// What the open group has collected.
        var group: Step?

        subscript(direction: Direction) -> [Step] {
            get { direction == .undo ? undo : redo }
            _modify { if direction == .undo { yield &undo } else { yield &redo } }
        }

        /// What a save does by itself, such as deleting orphans, is taken back by whichever step is taken next.
        mutating func extendNextSteps(by step: Step) {
            guard !step.isEmpty, group?.append(step) == nil else { return }
            for direction in [Direction.undo, .redo] {
                guard var next = self[direction].popLast() else { continue }
                next.append(step)
                if !next.isEmpty { self[direction].append(next) }
            }
        }

        mutating func rekey(by facts: ContextFacts) {
            for offset in undo.indices { undo[offset].rekey(by: facts) }
            for offset in redo.indices { redo[offset].rekey(by: facts) }
            group?.rekey(by: facts)
        }
    }

    /// How the context differed from the store at some `editCount`.
    private struct Difference {
        let changes: FactChanges
        let editCount: Int
    }

    private static let limit: Int = 100

    /// While there are any, every turn of the main actor is a step, saved or not.
    package var followers: [Follower] = []

    private var stacks: Stacks = Stacks()
    /// What a rollback returns to.
    private var savedStacks: Stacks = Stacks()
    private var boundary: Difference = Difference(changes: [:], editCount: 0)
    private var latest: Difference?
    /// What the save that is under way writes, without and with what only the save deletes. Nil if that could not be read.
    private var committing: (asSeen: FactChanges, whole: FactChanges?)?
    private var groupDepth: Int = 0
    private var lastID: Int = 0

    /// Edits that are already there cannot be undone.
    init(_ facts: ContextFacts) { startAgain(facts) }

    package static func of(_ context: ModelContext) -> History? { ContextFacts(of: context).recorder as? History }

    func canMove(_ direction: Direction, in facts: ContextFacts) -> Bool {
        if direction == .undo, !stacks.undo.isEmpty { return true }
        if direction == .redo, stacks.redo.isEmpty { return false }
        let hasEdits: Bool = stacks.group?.isEmpty == false || (try? openStep(in: facts).isEmpty) == false
        return hasEdits == (direction == .undo)
    }

    /// Undoes or redoes one step, and says whether there was one.
    ///
    /// - Parameter id: If it is given, no other step is taken, and a step that fails is dropped.
    @discardableResult
    package func move(_ direction: Direction, only id: Int? = nil, in facts: ContextFacts) throws -> Bool {
        guard groupDepth == 0 else {
            throw PersistenceError(.wrongContext, "undo and redo cannot run inside undoGroup")
        }
        var hasMoved: Bool = false
        try facts.changingHistory {
            endStep(in: facts)
            guard let step = stacks[direction].last, step.id == id ?? step.id else { return }
            if id != nil { stacks[direction].removeLast() }
            try facts.revert(step.changes)
            if id == nil { stacks[direction].removeLast() }
            hasMoved = true
            guard let changes = read(facts) else { return }
            let opposite = Step(id: step.id, from: boundary.changes, to: changes)
            if !opposite.isEmpty { stacks[direction.opposite].append(opposite) }
            if changes.isEmpty {
                facts.discardEdits()
                savedStacks = stacks
            }
            boundary = Difference(changes: changes, editCount: facts.editCount)
        }
        return hasMoved
    }

    func beginGroup(in facts: ContextFacts) {
        if groupDepth == 0 { endStep(in: facts) }
        groupDepth += 1
    }

    func endGroup(in facts: ContextFacts) {
        endStep(in: facts)
        groupDepth -= 1
        guard groupDepth == 0 else { return }
        if let saved = savedStacks.group.take() { History.push(saved, on: &savedStacks) }
        if let group = stacks.group.take() { add(group, in: facts) }
    }

    /// The edits since the last boundary.
    private func openStep(in facts: ContextFacts) throws -> Step {
        guard boundary.editCount != facts.editCount else { return Step(id: 0, from: [:], to: [:]) }
        return Step(id: 0, from: boundary.changes, to: try changes(in: facts))
    }

    private func changes(in facts: ContextFacts) throws -> FactChanges {
        for known in [boundary, latest] where known?.editCount == facts.editCount { return known?.changes ?? [:] }
        let changes: FactChanges = try facts.changes()
        latest = Difference(changes: changes, editCount: facts.editCount)
        return changes
    }

    /// A row that cannot be read cannot be restored either, and no earlier step is safe to take without it.
    private func read(_ facts: ContextFacts) -> FactChanges? {
        do { return try changes(in: facts) } catch {
            facts.report(error)
            facts.changingHistory { (stacks, savedStacks) = (Stacks(), Stacks()) }
            return nil
        }
    }

    private func endStep(in facts: ContextFacts) {
        guard boundary.editCount != facts.editCount, let changes = read(facts) else { return }
        endStep(at: changes, in: facts)
    }

    private func endStep(at changes: FactChanges, in facts: ContextFacts) {
        lastID += 1
        let step = Step(id: lastID, from: boundary.changes, to: changes)
        (boundary, latest) = (Difference(changes: changes, editCount: facts.editCount), nil)
        if groupDepth == 0 { return add(step, in: facts) }
        if stacks.group?.append(step) == nil { stacks.group = step }
    }

    private func add(_ step: Step, in facts: ContextFacts) {
        guard !step.isEmpty else { return }
        facts.changingHistory { History.push(step, on: &stacks) }
        for follower in followers { follower.didAdd(step.id) }
    }

    private static func push(_ step: Step, on stacks: inout Stacks) {
        guard !step.isEmpty else { return }
        stacks.undo.append(step)
        stacks.redo = []
        if stacks.undo.count > limit { stacks.undo.removeFirst() }
    }

    /// Takes the context as it now is for the last boundary.
    private func startAgain(_ facts: ContextFacts) {
        (boundary, latest) = (Difference(changes: [:], editCount: facts.editCount &- 1), nil)
        boundary = Difference(changes: read(facts) ?? [:], editCount: facts.editCount)
        savedStacks = stacks
    }
}

extension History: ChangeRecorder {
    package func endTurn(_ facts: ContextFacts, isSaving: Bool) {
        if isSaving || !followers.isEmpty { endStep(in: facts) }
    }

    package func willCommit(_ facts: ContextFacts) {
        do { committing = (try changes(in: facts), try facts.changesWithOrphans()) } catch {
            facts.report(error)
            committing = nil
        }
    }

    package func didSave(_ facts: ContextFacts) {
        facts.changingHistory {
            let written: (asSeen: FactChanges, whole: FactChanges?)? =
                facts.hasCommitted ? committing.take() : read(facts).map { ($0, nil) }
            if let (asSeen, whole) = written {
                endStep(at: asSeen, in: facts)
                stacks.extendNextSteps(
                    by: Step(id: 0, from: asSeen, to: (whole ?? asSeen).filter(\.key.outlastsSave)))
                stacks.rekey(by: facts)
            } else {
                stacks = Stacks()
            }
            startAgain(facts)
        }
    }

    package func didRollBack(_ facts: ContextFacts) {
        facts.changingHistory {
            stacks = savedStacks
            startAgain(facts)
        }
    }
}
