import SchemaStore

/// Objects of one table, by key.
struct KeyGroup {
    let table: TableMap
    var keys: [Int64]
}

/// The deletes that have not been saved.
struct Deletions {
    /// What the app asked for.
    var roots: [KeyGroup] = []
    /// That, and all that the rules add to it.
    var groups: [KeyGroup] = []
    var doomed: KeyMap<Void> = KeyMap()
    /// The state of the store in which all the rules were worked out, if there was only one.
    var version: StoreVersion?

    var isEmpty: Bool { doomed.isEmpty }
}

extension Graph {
    /// Applies the delete rules to some objects. A throw changes nothing.
    func delete(_ root: KeyGroup) throws {
        guard let access else { return }
        defer { deliverNotices() }
        let isFirst: Bool = deletions.isEmpty
        var found: [KeyGroup] = []
        if root.table.hasRulesToApply {
            try access.withSession { session in
                try session.reading { version in
                    found = try expand([root], into: &deletions.doomed, session)
                    deletions.version = isFirst || deletions.version == version ? version : nil
                }
            }
        } else {
            found = [doom(root, in: &deletions.doomed)]
            if isFirst { deletions.version = seenVersion }
        }
        deletions.roots.append(root)
        deletions.groups += found
        for group in found { access.overlay?.enqueue(deleted: group) }
        holdPositions(of: found)
        notify(ofDeleting: found)
    }

    /// Takes back a delete that has not been saved. It fails if a cascade would delete the object anyway, or if
    /// the other deletes are then denied.
    func undelete(_ node: Node) -> Bool {
        guard node.state != .gone, let access else { return false }
        let roots: [KeyGroup] = deletions.roots.map { group in
            group.table === node.entity.table
                ? KeyGroup(table: group.table, keys: group.keys.filter { $0 != node.key }) : group
        }
        guard
            let remaining = try? access.withSession({ session in
                try session.reading { try deletions(from: roots, at: $0, session) }
            }),
            !remaining.doomed.contains(node.tag)
        else { return false }
        notify(ofDeleting: deletions.groups)
        deletions = remaining
        access.discardOverlay()
        return true
    }

    /// Works the rules out afresh, against the store as the session now sees it.
    func deletions(from roots: [KeyGroup], at version: StoreVersion, _ session: Session) throws -> Deletions {
        var result: Deletions = Deletions(roots: roots, version: version)
        result.groups = try expand(roots.merged(), into: &result.doomed, session)
        return result
    }

    func notify(ofDeleting groups: [KeyGroup]) {
        viewStamp &+= 1
        for group in groups {
            noteChange(in: group.table)
            if observers.sides != nil { notify(group.table.incoming + group.table.outgoing) }
            for key in group.keys {
                if let node = node(key, in: group.table) { notify(node, node.lifeSlot) }
            }
        }
    }

    private func doom(_ group: KeyGroup, in doomed: inout KeyMap<Void>) -> KeyGroup {
        let table: TableMap = group.table
        return KeyGroup(
            table: table,
            keys: group.keys.filter { !gone.contains(table.tag($0)) && doomed.insert((), at: table.tag($0)) })
    }

    /// Follows every cascade to its end, by key and without recursion, and only then looks at what denies.
    private func expand(_ roots: [KeyGroup], into doomed: inout KeyMap<Void>, _ session: Session) throws -> [KeyGroup] {
        var found: [KeyGroup] = roots.map { doom($0, in: &doomed) }
        do {
            var next: Int = 0
            while next < found.count {
                // Taking a whole level at once keeps the number of queries down to the depth of the cascade.
                let level: [KeyGroup] = found[next...].merged()
                next = found.count
                for group in level {
                    for side in group.table.outgoing where side.declaration.deleteRule == .cascade {
                        let keys: [Int64] = try destinations(side, of: group.keys, session)
                        let reached: KeyGroup = doom(KeyGroup(table: side.destination.table, keys: keys), in: &doomed)
                        if !reached.keys.isEmpty { found.append(reached) }
                    }
                }
            }
            found = found.merged()
            for group in found { try checkDenies(group, doomed, session) }
            return found
        } catch {
            for group in found {
                for key in group.keys { doomed.remove(group.table.tag(key)) }
            }
            throw error
        }
    }

    private func checkDenies(_ group: KeyGroup, _ doomed: KeyMap<Void>, _ session: Session) throws {
        func survivors(_ keys: [Int64], in table: TableMap) -> Int {
            Set(keys.filter { !doomed.contains(table.tag($0)) && !gone.contains(table.tag($0)) }).count
        }
        for side in group.table.outgoing where side.declaration.deleteRule == .deny {
            let count: Int = survivors(try destinations(side, of: group.keys, session), in: side.destination.table)
            guard count > 0 else { continue }
            throw PersistenceError(
                .deleteDenied, at: side, rule: "deny",
                "has the delete rule deny, and still holds \(count) \(side.destination.name) that would not be deleted")
        }
        for side in group.table.incoming where side.isRequired && side.inverse == nil {
            let added: [Int64] = group.keys.flatMap { newHolders[side.number]?[$0] ?? [] }
            let count: Int = survivors(try holders(side, of: group.keys, added: added, session), in: side.owner.table)
            guard count > 0 else { continue }
            throw PersistenceError(
                .deleteDenied, at: side, rule: "required",
                "is required, and \(count) \(side.owner.name) would be left without its \(side.destination.name)")
        }
    }

    /// The destinations by the store and this context's edits. Unedited values in memory may be stale, and a
    /// cascade must never rest on those. A key may come twice.
    private func destinations(_ side: Side, of keys: [Int64], _ session: Session) throws -> [Int64] {
        var stored: [Int64] = []
        var added: [Int64] = []
        for key in keys {
            guard let owner = touched.isEmpty ? nil : node(key, in: side.owner.table), owner.isTouched,
                owner.entity.has(side)
            else {
                if !key.isProvisional { stored.append(key) }
                continue
            }
            if !side.isToMany, owner.state == .inserted || owner.isEdited(side.slot) {
                if let destination = owner[side] { added.append(destination) }
                continue
            }
            if owner.state == .stored { stored.append(key) }
            guard side.isToMany, let list = owner.list(side) else { continue }
            list.compact()
            added += owner.state == .stored ? list.added : list.keys
        }
        if let foreignKey = side.foreignKey { return try holders(foreignKey, of: keys, added: added, session) }
        try session.read(side.destinations(of: stored)) { row in
            let (key, owner): (Int64, Int64) = (row.integer(at: 0), row.integer(at: 1))
            if !key.isRowKey
                || (side.isToMany && !touched.isEmpty
                    && node(owner, in: side.owner.table)?.list(side)?.removed.contains(key) == true)
            {
                return
            }
            added.append(key)
        }
        return added
    }

    /// The objects whose to-one points at one of the keys. `added` holds those that may have been made to.
    private func holders(_ side: Side, of keys: [Int64], added: [Int64], _ session: Session) throws -> [Int64] {
        let table: TableMap = side.owner.table
        let targets: Set<Int64> = added.isEmpty ? [] : Set(keys)
        var result: [Int64] = added.filter { node($0, in: table)?[side].map(targets.contains) == true }
        try session.read(side.holders(of: keys)) { row in
            let key: Int64 = row.integer(at: 0)
            if key.isRowKey, touched.isEmpty || node(key, in: table)?.isEdited(side.slot) != true { result.append(key) }
        }
        return result
    }
}

extension TableMap {
    fileprivate var hasRulesToApply: Bool {
        outgoing.contains { $0.declaration.deleteRule == .cascade || $0.declaration.deleteRule == .deny }
            || incoming.contains { $0.isRequired && $0.inverse == nil }
    }
}

extension Sequence<KeyGroup> {
    /// One group for each table that has keys, in the order in which the tables first appear.
    func merged() -> [KeyGroup] {
        var result: [KeyGroup] = []
        for group in self where !group.keys.isEmpty {
            if let offset = result.firstIndex(where: { $0.table === group.table }) {
                result[offset].keys += group.keys
            } else {
                result.append(group)
            }
        }
        return result
    }
}
