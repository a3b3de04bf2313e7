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

        mutating func rekey(by savedKey: (Int64) -> Int64) {
            for offset in undo.indices { undo[offset].rekey(by: savedKey) }
            for offset in redo.indices { redo[offset].rekey(by: savedKey) }
            group?.rekey(by: savedKey)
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
    init(_ context: RecordedContext) { startAgain(context) }

    package static func of(_ context: ModelContext) -> History? { RecordedContext(context).recorder as? History }

    func canMove(_ direction: Direction, in context: RecordedContext) -> Bool {
        if direction == .undo, !stacks.undo.isEmpty { return true }
        if direction == .redo, stacks.redo.isEmpty { return false }
        let hasEdits: Bool =
            (boundary.changes.isEmpty && context.plainlyHasChanges) || stacks.group?.isEmpty == false
            || (try? openStep(in: context).isEmpty) == false
        return hasEdits == (direction == .undo)
    }

    /// Undoes or redoes one step, and says whether there was one.
    ///
    /// - Parameter id: If it is given, no other step is taken, and a step that fails is dropped.
    @discardableResult
    package func move(_ direction: Direction, only id: Int? = nil, in context: RecordedContext) throws -> Bool {
        guard groupDepth == 0 else {
            throw PersistenceError(.wrongContext, "undo and redo cannot run inside undoGroup")
        }
        var hasMoved: Bool = false
        try context.changingHistory {
            endStep(in: context)
            guard let step = stacks[direction].last, step.id == id ?? step.id else { return }
            if id != nil { stacks[direction].removeLast() }
            try FactWriter.revert(step.changes, in: context)
            if id == nil { stacks[direction].removeLast() }
            guard let changes = read(context) else { return }
            let opposite = Step(id: step.id, from: boundary.changes, to: changes)
            hasMoved = !opposite.isEmpty
            if hasMoved { stacks[direction.opposite].append(opposite) }
            if changes.isEmpty {
                context.discardEdits()
                savedStacks = stacks
            }
            boundary = Difference(changes: changes, editCount: context.editCount)
        }
        // A rollback or another writer may have taken the step already.
        guard !hasMoved, id == nil, !stacks[direction].isEmpty else { return hasMoved }
        return try move(direction, in: context)
    }

    func beginGroup(in context: RecordedContext) {
        if groupDepth == 0 { endStep(in: context) }
        groupDepth += 1
    }

    func endGroup(in context: RecordedContext) {
        endStep(in: context)
        groupDepth -= 1
        guard groupDepth == 0 else { return }
        if let saved = savedStacks.group.take() { History.push(saved, on: &savedStacks) }
        if let group = stacks.group.take() { add(group, in: context) }
    }

    /// The edits since the last boundary.
    private func openStep(in context: RecordedContext) throws -> Step {
        guard boundary.editCount != context.editCount else { return Step(id: 0, from: [:], to: [:]) }
        return Step(id: 0, from: boundary.changes, to: try changes(in: context))
    }

    private func changes(in context: RecordedContext) throws -> FactChanges {
        for known in [boundary, latest] where known?.editCount == context.editCount { return known?.changes ?? [:] }
        let changes: FactChanges = try FactReader.changes(in: context)
        latest = Difference(changes: changes, editCount: context.editCount)
        return changes
    }

    /// A row that cannot be read cannot be restored either, and no earlier step is safe to take without it.
    private func read(_ context: RecordedContext) -> FactChanges? {
        do { return try changes(in: context) } catch {
            context.report(error)
            context.changingHistory { (stacks, savedStacks) = (Stacks(), Stacks()) }
            return nil
        }
    }

    private func endStep(in context: RecordedContext) {
        guard boundary.editCount != context.editCount, let changes = read(context) else { return }
        endStep(at: changes, in: context)
    }

    private func endStep(at changes: FactChanges, in context: RecordedContext) {
        lastID += 1
        let step = Step(id: lastID, from: boundary.changes, to: changes)
        (boundary, latest) = (Difference(changes: changes, editCount: context.editCount), nil)
        if groupDepth == 0 { return add(step, in: context) }
        if stacks.group?.append(step) == nil { stacks.group = step }
    }

    private func add(_ step: Step, in context: RecordedContext) {
        guard !step.isEmpty else { return }
        context.changingHistory { History.push(step, on: &stacks) }
        for follower in followers { follower.didAdd(step.id) }
    }

    private static func push(_ step: Step, on stacks: inout Stacks) {
        guard !step.isEmpty else { return }
        stacks.undo.append(step)
        stacks.redo = []
        if stacks.undo.count > limit { stacks.undo.removeFirst() }
    }

    /// Takes the context as it now is for the last boundary.
    private func startAgain(_ context: RecordedContext) {
        (boundary, latest) = (Difference(changes: [:], editCount: context.editCount &- 1), nil)
        boundary = Difference(changes: read(context) ?? [:], editCount: context.editCount)
        savedStacks = stacks
    }
}

extension History: ChangeRecorder {
    package func endTurn(in context: RecordedContext, isSaving: Bool) {
        if isSaving || !followers.isEmpty { endStep(in: context) }
    }

    package func willCommit(in context: RecordedContext, deleting deletes: [KeyGroup]?) {
        do {
            committing = (
                try changes(in: context), try deletes.map { try FactReader.changes(in: context, deleting: $0) }
            )
        } catch {
            context.report(error)
            committing = nil
        }
    }

    package func didSave(in context: RecordedContext, savedKey: ((Int64) -> Int64)?) {
        context.changingHistory {
            let written: (asSeen: FactChanges, whole: FactChanges?)? =
                savedKey != nil ? committing.take() : read(context).map { ($0, nil) }
            if let (asSeen, whole) = written {
                endStep(at: asSeen, in: context)
                stacks.extendNextSteps(
                    by: Step(id: 0, from: asSeen, to: (whole ?? asSeen).filter { $0.key.kind != .departure }))
                if let savedKey { stacks.rekey(by: savedKey) }
            } else {
                stacks = Stacks()
            }
            startAgain(context)
        }
    }

    package func didRollBack(in context: RecordedContext) {
        context.changingHistory {
            stacks = savedStacks
            startAgain(context)
        }
    }
}
