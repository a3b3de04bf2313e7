import SchemaIR

extension MigrationPlan {
    /// The layout that the step before left only saves work.
    package init(_ step: MigrationStep, enumOrders: [String: [String]] = [:], after previous: StoreLayout? = nil) {
        self = MigrationPlanner(step, enumOrders: enumOrders, after: previous).makePlan()
    }
}

/// Works out a plan. All that reads the old tables comes first, so that the author's expressions see the old names.
final class MigrationPlanner {
    let step: MigrationStep
    let enumOrders: [String: [String]]
    let matching: SchemaMatching
    let old: StoreLayout
    let new: StoreLayout
    private let oldTablePlaces: [String: Int]
    /// The entities that the keys of `set` name.
    private let decidedEntities: Set<String>
    /// The entities whose tables the step leaves alone.
    let bystanders: Set<String>
    /// Under each property of the new schema, the ids of the changes that may leave its values invalid.
    private var changesToCheck: [PropertyPath: [String]] = [:]
    /// Under each table of the new layout, the offsets of the changes to its entities or to the values in it.
    private var changesByTable: [String: [Int]] = [:]
    var attributeMatches: [PropertyPath?: [PropertyMatch<Attribute>]]
    var relationshipMatches: [PropertyPath?: [PropertyMatch<Relationship>]]
    /// How each link gets its pairs, under the path of its first side.
    var transfers: [PropertyPath: LinkTransfer] = [:]
    var plan: MigrationPlan
    /// Set for a `PortablePlan`. It gives SQL that looks up, by an old object's key, what only SQLite could work out in place.
    var lookUp: ((_ entity: String, PortablePlan.Input.Content, _ key: SQL) -> SQL)?

    init(_ step: MigrationStep, enumOrders: [String: [String]], after previous: StoreLayout?) {
        self.step = step
        self.enumOrders = enumOrders
        matching = step.diff.matching
        old = StoreLayout(matching.old, resembling: previous)
        new = StoreLayout(matching.new, resembling: old)
        oldTablePlaces = old.tables.map(\.name).places
        let decided: Set<String> = Set(step.migration?.values.keys.map { String($0.prefix { $0 != "." }) } ?? [])
        let bystanders: Set<String> = matching.bystanders(besides: decided)
        (decidedEntities, self.bystanders) = (decided, bystanders)
        attributeMatches = Dictionary(
            grouping: matching.attributes.filter { !bystanders.contains($0.entities[0]) }, by: \.new?.path)
        relationshipMatches = Dictionary(grouping: matching.relationships, by: \.new?.path)
        plan = MigrationPlan(step: step, old: old, new: new)
        for (offset, change) in step.diff.changes.enumerated() {
            for entity in [change.subject.name] + change.propertiesToCheck.map(\.entity) {
                let table: String = new.table(of: entity)
                if changesByTable[table]?.last != offset { changesByTable[table, default: []].append(offset) }
            }
            for path in change.propertiesToCheck where changesToCheck[path]?.last != change.id {
                changesToCheck[path, default: []].append(change.id)
            }
        }
    }

    func makePlan() -> MigrationPlan {
        planRepairs()
        validateExpressions()
        let links: [Link] = new.index.links()
        planPreparations(for: links)
        let moves: [TableMove] = planMoves(links: links)
        planTables(moves)
        for case .pairs(let table) in links.compactMap({ transfers[$0.first.path] }) {
            run("DROP TABLE temp.\(name: table)", "Tidying up")
        }
        checkResult()
        return plan
    }

    /// Checks the old tables, and gathers the links that have to move.
    func planPreparations(for links: [Link]) {
        checkAbstractEntities()
        checkMergedKeys()
        for link in links { planTransfer(of: link) }
    }

    func run(_ sql: SQL, _ activity: String, explanations: [RowCheck] = []) {
        plan.operations.append(.run(sql, activity: activity, explanations: explanations))
    }

    /// Names the changes and decisions behind a check of a property of the new schema.
    func blame(_ check: RowCheck, on path: PropertyPath) -> RowCheck {
        var result: RowCheck = check
        result.changes = changesToCheck[path] ?? []
        result.followsDecision = isSet(path)
        return result
    }

    func changes(within table: String) -> [SchemaChange] { (changesByTable[table] ?? []).map { step.diff.changes[$0] } }

    func oldTable(named name: String) -> Table? { oldTablePlaces[name].map { old.tables[$0] } }

    func needsCheck(_ path: PropertyPath) -> Bool { changesToCheck[path] != nil }

    func isSet(_ path: PropertyPath) -> Bool {
        !decidedEntities.isEmpty && !bystanders.contains(path.entity)
            && new.index.family(of: path.entity).contains { step.expression(for: path.name, of: $0.name) != nil }
    }

    /// The author's expression for a property of an old entity's objects. The line break ends a trailing comment.
    func expression(for property: String, ofOld entity: String) -> (sql: SQL, key: String)? {
        let successor: String = matching.entities.translate(entity)
        return step.expression(for: property, of: successor).map { key, written in
            let givesDecimal: Bool = new.index.attribute(at: PropertyPath(successor, property))?.type.scalar == .decimal
            let sql: String = DecimalRewriter.expression(
                written, over: old.table(of: entity), givesDecimal: givesDecimal, in: old)
            return ("(\(raw: sql)\(raw: sql.utf8.contains(UInt8(ascii: "-")) ? "\n" : ""))", key)
        }
    }

    var repairsToRun: [String] {
        step.migration?.repairs.filter { step.applicability.action(for: .repair($0)) != .skip } ?? []
    }

    func planRepairs() {
        let repairs: [String] =
            repairsToRun + (RemovalCascade(step.migration?.cascades ?? [], in: old)?.statements ?? [])
        if repairs.isEmpty { return }
        plan.repairs = repairs.map(MigrationPlan.Operation.repair)
        for entity in old.index.schema.entities {
            let tables: [String] = old.tables(around: entity)
            for var check in old.linkChecks(of: entity) {
                check.onlyIfRepaired = tables
                check.followsDecision = true
                plan.repairs.append(.check(check))
            }
        }
    }

    private func validateExpressions() {
        for (key, expression) in step.migration?.values.sorted(on: \.key) ?? [] {
            let entities: [String] = matching.formerEntities(within: String(key.prefix { $0 != "." }))
            for table in Array(Set(entities.map(old.table(of:)))).alphabetical() {
                plan.operations.append(.validate(key: key, expression: expression, table: table))
            }
        }
    }

    private func checkAbstractEntities() {
        for change in step.diff.changes where change.kind == .abstractChanged && change.risk != .safe {
            guard let name = matching.entities.oldNames[change.subject.name] else { continue }
            plan.operations.append(
                .check(
                    RowCheck(
                        query: old.keys(of: [name], in: old.table(of: name)), entity: change.subject.name,
                        problem: "\(change.subject) has objects of its own", changes: [change.id])))
        }
    }

    /// The runtime keeps keys unique in the whole store, but rows that were inserted by hand may share one.
    private func checkMergedKeys() {
        guard step.diff.changes.contains(where: { $0.kind == .parentChanged }) else { return }
        for root in new.index.schema.entities.sortedByName() where root.parent == nil {
            let entities: [String] = matching.formerEntities(within: root.name)
            let formers: [String] = Array(Set(entities.map(old.table(of:)))).alphabetical()
            guard formers.count > 1 else { continue }
            let keys: SQL = formers.map { table in
                old.keys(of: entities.filter { old.table(of: $0) == table }, in: table)
            }
            .joined(" UNION ALL ")
            let tables: String = formers.joined(separator: " and ")
            let check: RowCheck = RowCheck(
                query: "SELECT \(name: Column.key) FROM (\(keys)) GROUP BY 1 HAVING count(*) > 1", entity: root.name,
                problem: "\(tables) become the one table \(root.name), but have keys in common",
                wayOut:
                    "Give one row of each pair an \(Column.key) that no table has, and change the links to it, by hand or with a migration's 'repair'",
                changes: changes(within: root.name).filter {
                    $0.kind == .parentChanged && new.table(of: $0.subject.name) == root.name
                }.map(\.id))
            plan.operations.append(.check(check))
        }
    }

    /// Checks whatever a change, an expression or a repair may have left invalid, and nothing else.
    func checkResult() {
        let hasRepairs: Bool = !plan.repairs.isEmpty
        for entity in new.index.schema.entities.sortedByName() {
            var checks: [(RowCheck?, PropertyPath)] = []
            for attribute in entity.attributes where !attribute.isTransient {
                let owned: Owned<Attribute> = Owned(attribute, owner: entity.name)
                if hasRepairs || needsCheck(owned.path) || isSet(owned.path) {
                    checks.append((new.valueCheck(of: owned), owned.path))
                }
            }
            for side in entity.relationships.map({ Owned($0, owner: entity.name) }) {
                if isSet(side.path) { checks += new.linkChecks(of: side).map { ($0, side.path) } }
                let inverse: PropertyPath? = new.index.inverse(of: side.property)?.path
                let cause: PropertyPath = inverse.flatMap { isSet($0) ? $0 : nil } ?? side.path
                if hasRepairs || needsCheck(cause) || isSet(cause) { checks.append((new.countCheck(of: side), cause)) }
            }
            let repaired: [String] = hasRepairs ? formerTables(around: entity) : []
            for case (let found?, let path) in checks {
                var check: RowCheck = blame(found, on: path)
                if check.changes.isEmpty && !check.followsDecision {
                    if repaired.isEmpty { continue }
                    check.onlyIfRepaired = repaired
                    check.followsDecision = true
                }
                plan.operations.append(.check(check))
            }
        }
    }

    private func formerTables(around entity: Entity) -> [String] {
        let relatives: [String] = [entity.name] + entity.relationships.map(\.destination)
        return relatives.flatMap(matching.formerEntities(within:)).flatMap(old.index.lineage(of:))
            .flatMap(old.tables(around:))
    }
}

extension SchemaMatching {
    /// The untouched entities that hold only built-in types, link only to their like, and have nothing set.
    fileprivate func bystanders(besides decided: Set<String>) -> Set<String> {
        func isQuiet(_ name: String) -> Bool { untouched.contains(name) && !decided.contains(name) }
        return Set(
            new.schema.entities.filter { entity in
                isQuiet(entity.name) && entity.attributes.allSatisfy { $0.type.leaf.scalar != nil }
                    && entity.relationships.allSatisfy { isQuiet($0.destination) }
            }.map(\.name))
    }
}

extension StoreLayout {
    /// The tables that hold an entity's rows, its own links, and the objects at their other ends.
    fileprivate func tables(around entity: Entity) -> [String] {
        [table(of: entity.name)]
            + entity.relationships.flatMap {
                [table(of: $0.destination), pairs(of: Owned($0, owner: entity.name)).table]
            }
    }
}
