import RuntimeSupport

/// Gives some facts the values that they had, by ordinary edits.
///
/// Rows that return are inserted first. Then come values and links, then deletes and undeletes, and last the orders.
/// A row that goes is first unlinked from all that stay, so no delete rule has anything to act on.
struct FactWriter {
    private typealias MissingRow = (key: Int64, entity: EntityMap, rank: Int64)

    private let rows: RowInspector
    private let editor: RowEditor
    private let original: FactChanges
    /// The same, by the keys that the rows have in the context.
    private var changes: FactChanges = [:]
    private var reader: FactReader

    private init(_ changes: FactChanges, _ rows: RowInspector, _ editor: RowEditor) {
        (self.rows, self.editor, original) = (rows, editor, changes)
        reader = FactReader(rows, deleting: rows.pendingDeletes)
        findRestoredRows()
    }

    /// - Throws: `conflict`, having changed nothing, unless every fact is as the changes left it, or as they found it.
    static func revert(_ changes: FactChanges, in context: RecordedContext) throws {
        try context.withRows { rows, editor in
            editor.begin(mayRestoreRows: changes.contains { $0.key.kind == .life && $0.value.before.isPresent })
            var writer = FactWriter(changes, rows, editor)
            try writer.load()
            try writer.check()
            do { try writer.write() } catch {
                editor.end(failure: error)
                throw error
            }
            editor.end(failure: nil)
        }
    }

    private mutating func findRestoredRows() {
        var keys: [Int64: Int64] = [:]
        for row in rows.editedRows where !row.isStored {
            let lasting: Int64 = rows.lastingKey(row.key, in: row.table)
            if lasting != row.key { keys[row.table.tag(lasting)] = row.key }
        }
        changes = keys.isEmpty ? original : original.rekeyed { keys[$1.tag($0)] ?? $0 }
    }

    /// The rows that return and no longer exist. Only for use after `load`.
    private var missingRows: [MissingRow] {
        changes.compactMap { fact, change in
            guard case .row(let entity, let rank) = change.before, reader.facts[fact] == nil else { return nil }
            return (fact.key, entity, rank)
        }
    }

    // MARK: Checking

    private mutating func load() throws {
        var (edited, linked, changingLife): ([KeyGroup], [KeyGroup], [KeyGroup]) = ([], [], [])
        for (fact, change) in changes {
            if fact.kind == .life { changingLife.add(fact.key, in: fact.table) }
            if fact.kind == .life || fact.kind == .value {
                edited.add(fact.key, in: fact.table)
            } else {
                linked.add(fact.key, in: fact.table)
            }
            if let other = fact.destination(with: change.before) { linked.add(other.key, in: other.table) }
        }
        try reader.addEdits()
        try reader.addRows(edited, withColumns: true)
        try reader.addRows(linked, withColumns: false)
        try reader.addLinks(of: changingLife)
    }

    private func check() throws {
        try editor.checkCanRestore(missingRows.map { ($0.key, $0.entity) })
        for (fact, change) in changes where fact.kind != .order && fact.kind != .departure {
            guard canRevert(fact, change) else { throw conflict(over: fact) }
        }
        // Whatever else a row that goes has gained is another writer's, and would go with it.
        for fact in reader.facts.keys where changes[fact] == nil && fact.kind != .departure {
            let value: Fact.Value = reader.visibleValue(of: fact)
            if value.isPresent, touches(fact, value, where: { !$0.before.isPresent }), fact.property?.isStamp != true {
                throw conflict(over: fact)
            }
        }
    }

    private func canRevert(_ fact: Fact, _ change: Fact.Change) -> Bool {
        if fact.kind == .life {
            // A row that is missing, where this context has yet to save its delete, was deleted by another writer.
            return !change.before.isPresent || reader.facts[fact] != nil || !reader.isDeleted(fact)
        }
        let present: Fact.Value = reader.visibleValue(of: fact)
        // Every save moves a stamp, an undo's included.
        guard
            present.isSame(as: change.after) || present.isSame(as: change.before) || fact.kind == .pair
                || fact.property?.isStamp == true
        else { return false }
        return !change.before.isPresent
            || (willLive(fact.life) && fact.destination(with: change.before).map(willLive) != false)
    }

    private func willLive(_ life: Fact) -> Bool { (changes[life]?.before ?? reader.visibleValue(of: life)).isPresent }

    /// Whether a fact is about a row whose life changes in a certain way, or leads to one.
    private func touches(_ fact: Fact, _ value: Fact.Value, where isMeant: (Fact.Change) -> Bool) -> Bool {
        changes[fact.life].map(isMeant) == true
            || fact.destination(with: value).flatMap { changes[$0] }.map(isMeant) == true
    }

    private func conflict(over fact: Fact) -> PersistenceError {
        let text: String = "was changed or deleted by another writer, so nothing was undone or redone"
        return fact.property.map { PersistenceError(.conflict, at: $0, text) }
            ?? PersistenceError(.conflict, "a \(fact.table.name) \(text)", entity: fact.table.name)
    }

    // MARK: Writing

    private mutating func write() throws {
        let missing: [MissingRow] = missingRows
        for row in missing.sorted(by: { $0.rank < $1.rank }) { editor.restore(row.entity, key: row.key) }
        if !missing.isEmpty { findRestoredRows() }
        var targets: [Fact: Fact.Value] = changes.mapValues(\.before)
        // An undeleted row would show again what it was given just before its delete.
        for (fact, change) in reader.facts where targets[fact] == nil && change.after.isPresent {
            if touches(fact, change.after, where: \.before.isPresent) { targets[fact] = .absent }
        }
        for (fact, target) in targets where fact.kind != .life && fact.kind != .order {
            if reader.facts[fact]?.after.isSame(as: target) != true { try set(fact, to: target) }
        }
        var (returned, gone): (Set<Int64>, [KeyGroup]) = ([], [])
        for (fact, change) in changes where fact.kind == .life {
            if change.before.isPresent {
                returned.insert(fact.tag)
            } else if reader.visibleValue(of: fact).isPresent {
                gone.add(fact.key, in: fact.table)
            }
        }
        editor.replaceDeletes(adding: gone, sparing: returned)
        for (fact, change) in changes where fact.kind == .order { try restoreOrder(fact, change) }
    }

    private func set(_ fact: Fact, to target: Fact.Value) throws {
        guard let property = fact.property, let row = try rows.row(fact.key, in: fact.table) else { return }
        let isGoing: Bool = goes(fact.life)
        guard let relationship = fact.relationship else {
            if case .attribute(let value) = target { return editor.set(property, of: row, to: value) }
            if !isGoing { editor.set(property, of: row, to: nil) }
            return
        }
        if fact.kind == .departure { return editor.setDeparture(of: row, from: relationship, to: target.isPresent) }
        let present: Fact.Value = row.value(of: property).key.map(Fact.Value.link) ?? .absent
        // Rows that go together stay linked, as they do in any delete.
        guard let other = fact.destination(with: target.isPresent ? target : present), !isGoing || !goes(other) else {
            return
        }
        if !target.isPresent, fact.kind == .value { return editor.clear(relationship, of: row) }
        guard let member = try rows.row(other.key, in: other.table) else { return }
        if target.isPresent { return editor.link(row, relationship, to: member) }
        editor.unlink(row, relationship, from: member)
    }

    /// Moves only the members that the change had moved or removed, so another writer's moves stay.
    private func restoreOrder(_ fact: Fact, _ change: Fact.Change) throws {
        guard let toMany = fact.relationship, !goes(fact.life), let owner = try rows.row(fact.key, in: fact.table)
        else {
            return
        }
        let (wanted, left): ([Int64], Set<Int64>) = (change.before.members, Set(change.after.members))
        var stayed: [Int64] = change.after.members.filter(Set(wanted).contains)
        let moved: [Int64] =
            Reordering.arrange(wanted).apply(to: &stayed, formerCount: 0) + wanted.filter { !left.contains($0) }
        if !moved.isEmpty { editor.move(moved, asIn: wanted, in: toMany, of: owner) }
    }

    private func goes(_ life: Fact) -> Bool { changes[life].map { !$0.before.isPresent } ?? reader.isDeleted(life) }
}
