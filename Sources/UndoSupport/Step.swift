/// What one undo takes back: each fact that changed, with its values before and after.
struct Step {
    /// An undo and the redo that it makes possible have the same one.
    let id: Int
    private(set) var changes: FactChanges
    /// Whether a save can still change the keys in it.
    private var hasNewRows: Bool

    /// The way from one state of a context to a later one, each given as its difference from the store.
    init(id: Int, from earlier: FactChanges, to later: FactChanges) {
        var changes: FactChanges = later
        for (fact, change) in earlier {
            changes[fact] = Fact.Change(before: change.after, after: later[fact]?.after ?? change.before)
        }
        self.id = id
        self.changes = changes.filter { !$0.value.isIdle }
        hasNewRows = self.changes.hasNewRows
    }

    var isEmpty: Bool { changes.isEmpty }

    mutating func append(_ later: Step) {
        for (fact, change) in later.changes {
            var whole: Fact.Change = changes[fact] ?? change
            whole.after = change.after
            changes[fact] = whole.isIdle ? nil : whole
        }
        hasNewRows = hasNewRows || later.hasNewRows
    }

    mutating func rekey(by savedKey: (Int64) -> Int64) {
        guard hasNewRows else { return }
        changes = changes.rekeyed { key, _ in savedKey(key) }
        hasNewRows = changes.hasNewRows
    }
}
