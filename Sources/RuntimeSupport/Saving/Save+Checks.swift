import SchemaStore

// The rules that a save enforces beyond those that SQLite does.
extension Save {
    /// Checks all of a new object, and what was edited of a stored one.
    func validate() throws {
        for node in inserted {
            try checkRefusals(of: node)
            try node.encodeBoxes()
            for cell in node.entity.cells { try check(cell, of: node) }
        }
        for node in edited {
            try checkRefusals(of: node)
            try node.encodeBoxes()
            guard !node.originals.isEmpty else { continue }
            for cell in node.entity.cells where node.isEdited(cell.slot) { try check(cell, of: node) }
        }
    }

    @inline(__always)
    private func check(_ cell: Cell, of node: Node) throws {
        if cell.shape == .link {
            try check(node.entity.side(at: cell.slot), of: node)
        } else if cell.hasBounds || !cell.plainlyFits(node.values[cell.slot]) {
            try node.entity.attribute(at: cell.slot).validate(node.values[cell.slot])
        }
    }

    @inline(__always)
    private func checkRefusals(of node: Node) throws {
        if let refusal = node.rarities?.refusals.first { throw refusal.error }
    }

    @inline(__always)
    private func check(_ side: Side, of node: Node) throws {
        let table: TableMap = side.destination.table
        if let key = node[side] {
            guard isDead(key, in: table) else { return }
            if side.outlastsDestination, deletions.doomed.contains(table.tag(key)) { throw danglingError(side) }
        }
        guard side.isRequired else { return }
        throw PersistenceError(
            .missingRelationship, at: side, rule: "required", "is required, and has no \(side.destination.name)")
    }

    func danglingError(_ side: Side) -> PersistenceError {
        PersistenceError(
            .linkToDeletedObject, at: side, rule: "noAction",
            "still points at a deleted \(side.destination.name), since \(side.inverse?.path ?? side.path) has the delete rule "
                + "noAction. Unlink or delete the \(side.owner.name) first.")
    }

    /// Another writer may have put an edited or new object in the way of a cascade, and its edits would go unnoticed.
    func checkNewlyDoomed() throws {
        guard deletions.version != graph.deletions.version else { return }
        for node in graph.touched where deletions.doomed.contains(node.tag) && !graph.isDead(node) && node.hasChanges {
            let name: String = node.entity.name
            throw PersistenceError(
                .conflict, "another writer has linked an edited \(name) to an object whose delete would take it along",
                entity: name, rule: "cascade")
        }
    }

    /// A move writes only the rows of members, so nothing else would show that their owner has gone.
    func checkPresence(of owner: Node, editing side: Side) throws {
        var isPresent: Bool = false
        try session.read(owner.entity.table.kinds([owner.key])) { _ in isPresent = true }
        if !isPresent { throw deletedError(side) }
    }

    func deletedError(_ property: Property) -> PersistenceError {
        PersistenceError(.conflict, at: property, "cannot be saved, because another writer deleted the object")
    }

    /// Whose counts the deletes will lower. The store can only tell before they are written.
    func ownersLosingDeletedMembers() throws -> [(side: Side, owners: [Int64])] {
        try deletions.groups.merged().flatMap { group in
            try group.table.incoming.filter { $0.declaration.minCount > 0 }.map { side in
                var owners: [Int64] = []
                try session.read(side.holders(of: group.keys)) { owners.append($0.integer(at: 0)) }
                return (side, owners)
            }
        }
    }

    /// Counts, after everything is written, the members of each list that may have changed from either side.
    func checkCounts(also known: [(side: Side, owners: [Int64])]) throws {
        for side in graph.mapping.sides where side.hasCountLimit {
            var owners: Set<Int64> = Set(known.lazy.filter { $0.side === side }.flatMap(\.owners))
            for node in [edited, inserted].joined() {
                if node.entity.has(side), node.state == .inserted || node.list(side)?.hasEdits == true {
                    owners.insert(savedKey(of: node))
                }
                guard let foreignKey = side.foreignKey, node.entity.has(foreignKey) else { continue }
                if let former = node.originals.first(where: { $0.slot == foreignKey.slot })?.value.integer {
                    owners.insert(former)
                }
            }
            guard !owners.isEmpty else { continue }
            try session.read(side.brokenCount(among: owners.sorted())) { row in
                let count: Int = Int(row.integer(at: 0))
                let isShort: Bool = count < side.declaration.minCount
                throw PersistenceError(
                    .countViolation, at: side, rule: isShort ? "minCount" : "maxCount",
                    isShort
                        ? "would hold \(count), below its minCount of \(side.declaration.minCount)"
                        : "would hold more than its maxCount of \(side.declaration.maxCount ?? 0)")
            }
        }
    }

    /// Each end of a one-to-one has a column. If the two were read at different times, an edit may have reached only one.
    func checkOneToOnes() throws {
        for side in graph.mapping.sides where !side.isToMany && side.inverse?.isToMany == false {
            let keys: [Int64] = edited.filter { $0.entity.has(side) && $0.isEdited(side.slot) }.map(\.key)
            guard !keys.isEmpty, let inverse = side.inverse else { continue }
            try session.read(side.unmirrored(by: inverse, among: keys)) { _ in
                throw PersistenceError(.conflict, at: side, "was changed by another writer")
            }
        }
    }

    /// After a foreign key has failed the commit, finds a new link to a row that is gone.
    func explainMissingRow() throws -> PersistenceError {
        var found: Side?
        for node in [edited, inserted].joined() where found == nil {
            for side in node.entity.sides where found == nil {
                let list: MemberList? = node.list(side)
                let keys: [Int64] =
                    side.isToMany
                    ? (node.state == .stored ? list?.added : list?.keys) ?? [] : node[side].map { [$0] } ?? []
                let stored: Set<Int64> = Set(
                    keys.filter { !$0.isProvisional && !isDead($0, in: side.destination.table) })
                var present: Int = 0
                if !stored.isEmpty {
                    try session.read(side.destination.table.kinds(Array(stored))) { _ in present += 1 }
                }
                if present < stored.count { found = side }
            }
        }
        guard let side = found else {
            return PersistenceError(.conflict, "another writer deleted an object that this save links")
        }
        return PersistenceError(
            .conflict, at: side, "was given a \(side.destination.name) that another writer has deleted")
    }
}
