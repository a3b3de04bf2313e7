import SchemaIR

/// What takes a store along one step, without anything that only SQLite can run. A server's migrator starts from it.
///
/// The same planner makes it, so the two stores agree on where every row, link and value goes, and on what is checked.
package struct PortablePlan {
    /// A temporary table of `_id` and `value`, which the plan's SQL reads. It has a row for each object of an old entity.
    package struct Input {
        package enum Content {
            /// What the author's `set` of a to-one gives.
            case decision(key: String)
            /// The object's place in an `orderBy`.
            case ranks([SortKey], enumOrders: [String: [String]])
        }

        package let table: String
        package let entity: String
        package let content: Content
    }

    package let step: MigrationStep
    package let old: StoreLayout
    package let new: StoreLayout
    /// The author's repairs that are to run, each known by its text for SQLite.
    package let repairs: [String]
    package let cascade: RemovalCascade?
    /// Of the old tables, after the repairs.
    package let repairChecks: [RowCheck]
    package let inputs: [Input]
    /// The checks of the old tables, and the statements that gather links in temporary ones.
    package let preparations: [MigrationPlan.Operation]
    /// One for each table of the new layout. The SQL in their sources is portable only for links and positions.
    package let moves: [TableMove]
    /// Of the new tables.
    package let checks: [RowCheck]
    private let planner: MigrationPlanner

    package init(_ step: MigrationStep, enumOrders: [String: [String]]) {
        let planner = MigrationPlanner(step, enumOrders: enumOrders, after: nil)
        var inputs: [Input] = []
        planner.lookUp = { entity, content, key in
            inputs.append(Input(table: ".input \(inputs.count)", entity: entity, content: content))
            return "(SELECT value FROM \(name: inputs[inputs.count - 1].table) AS input WHERE input._id = \(key))"
        }
        func taken(_ work: () -> Void) -> [MigrationPlan.Operation] {
            work()
            return exchange(&planner.plan.operations, with: [])
        }
        func checks(in operations: [MigrationPlan.Operation]) -> [RowCheck] {
            operations.compactMap { if case .check(let check) = $0 { check } else { nil } }
        }
        (self.step, self.planner, old, new) = (step, planner, planner.old, planner.new)
        planner.planRepairs()
        (repairs, repairChecks) = (planner.repairsToRun, checks(in: planner.plan.repairs))
        cascade = RemovalCascade(step.migration?.cascades ?? [], in: old)
        let links: [Link] = new.index.links()
        preparations = taken { planner.planPreparations(for: links) }
        (self.inputs, planner.lookUp) = (inputs, nil)
        var moves: [TableMove] = []
        _ = taken { moves = planner.planMoves(links: links) }
        self.moves = moves
        self.checks = checks(in: taken(planner.checkResult))
    }

    /// The tables that the step leaves alone.
    package var bystanders: Set<String> { planner.bystanders }

    /// The old attribute that a new one continues, for the objects of an old entity.
    package func former(of path: PropertyPath, for entity: String) -> Owned<Attribute>? {
        planner.former(of: path, for: entity)
    }

    /// Nil if the old values cannot be kept.
    package func conversion(from: ValueType, to: ValueType) -> ValueConversion? {
        planner.conversion(from: from, to: to)
    }

    /// Whether the rows of a batch have to be written for the column at an offset.
    package func needsUpdate(_ offset: Int, _ batch: TableMove.Batch, _ move: TableMove) -> Bool {
        planner.needsUpdate(offset, for: batch, of: move)
    }

    /// What a refusal says of a property's rows that the caller has found by itself.
    package func check(of path: PropertyPath, _ problem: String) -> RowCheck {
        planner.blame(RowCheck(query: "", entity: path.entity, property: path.name, problem: problem), on: path)
    }
}
