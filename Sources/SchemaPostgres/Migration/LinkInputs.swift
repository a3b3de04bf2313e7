/// Fills the temporary tables that a `PortablePlan` reads where it would otherwise need SQL of SQLite's own.
struct LinkInputs {
    private let context: StepContext

    init(_ context: StepContext) { self.context = context }

    func operations() throws -> [ServerPlan.Operation] {
        try context.plan.inputs.map { input in
            let name: ServerSQL = .name(serverName(input.table))
            let create: ServerSQL = "CREATE TEMP TABLE \(name) (_id bigint PRIMARY KEY, value bigint)"
            let table: ServerTable = context.old[context.plan.old.table(of: input.entity)]
            switch input.content {
            case .decision(let key):
                let value: ServerSQL =
                    try context.literal(for: key).map { $0.integer.map { "\(Parameter($0))" } ?? "NULL" }
                    ?? context.sql(for: .set(key: key))
                let rows: ServerSQL = context.rows(of: input.entity, in: table.source.name)
                return ServerPlan.Operation("Setting \(key)", scans: true) { connection in
                    try connection.rows(create)
                    try context.attributing("the expression for \(key)") {
                        try connection.rows("INSERT INTO \(name) SELECT _id, (\(value)\n)::bigint FROM \(rows)")
                    }
                }
            case .ranks(let keys, let enumOrders):
                let order: [ServerSQL] =
                    keys.flatMap { ordering(by: $0, of: input.entity, in: table, enumOrders: enumOrders) } + ["_id"]
                let fill: ServerSQL =
                    "INSERT INTO \(name) SELECT _id, row_number() OVER (ORDER BY \(order.joined())) FROM \(table.name)"
                return ServerPlan.Operation("Sorting \(input.entity)", scans: true, [create, fill])
            }
        }
    }

    /// As `ValueOrder` sorts.
    private func ordering(by key: SortKey, of entity: String, in table: ServerTable, enumOrders: [String: [String]])
        -> [ServerSQL]
    {
        let index: SchemaIndex = context.plan.old.index
        guard let attribute = index.storedAttributes(of: entity).first(where: { $0.property.name == key.property })
        else { return [] }
        var parts: [ServerSQL] = table[context.plan.old.column(of: attribute.path)].parts
        if case .enumeration(let name) = attribute.property.type.unwrapped,
            let cases = index.enums[name]?.ranking ?? enumOrders[name]
        {
            parts = ["array_position(ARRAY[\(names: cases)], \(parts[0]))"]
        } else if let folding = key.isNatural ? .natural : attribute.property.ignoring {
            parts = [context.namespace.key(of: parts[0], foldedBy: folding)]
        }
        return ServerTable.ordering(parts, isDescending: key.isDescending, mayBeNil: true)
    }
}
