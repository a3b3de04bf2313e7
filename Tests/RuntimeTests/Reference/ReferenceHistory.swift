/// What undo should do, as plainly as possible: it keeps a whole copy of each earlier state.
struct ReferenceHistory {
    private(set) var earlier: [Reference] = []
    private(set) var later: [Reference] = []
    private var saved: (earlier: [Reference], later: [Reference]) = ([], [])
    private var boundary: Reference

    init(_ present: Reference) { boundary = present }

    func canUndo(_ present: Reference) -> Bool { !earlier.isEmpty || present.state != boundary.state }
    func canRedo(_ present: Reference) -> Bool { !later.isEmpty && present.state == boundary.state }

    mutating func endStep(at present: Reference) {
        if present.state != boundary.state { (earlier, later) = (earlier + [boundary], []) }
        boundary = present
    }

    mutating func move(isUndo: Bool, from present: Reference, stored: Reference) -> Reference {
        endStep(at: present)
        guard let target = isUndo ? earlier.popLast() : later.popLast() else { return present }
        if isUndo { later.append(present) } else { earlier.append(present) }
        if target.state == stored.state { saved = (earlier, later) }
        boundary = target
        return target
    }

    /// A save deletes orphans, which may leave nothing of a step.
    mutating func didSave(_ present: Reference, leaving result: Reference) {
        endStep(at: present)
        if earlier.last?.state == result.state { earlier.removeLast() }
        if later.last?.state == result.state { later.removeLast() }
        (saved, boundary) = ((earlier, later), result)
    }

    mutating func didRollBack(to stored: Reference) {
        (earlier, later, boundary) = (saved.earlier, saved.later, stored)
    }
}
