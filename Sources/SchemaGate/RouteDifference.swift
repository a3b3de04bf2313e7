import SchemaCompiler
import SchemaIR

/// One way in which an old store that goes straight to a schema ends otherwise than one that stops at a release between.
struct RouteDifference: Hashable {
    enum Cause: Hashable {
        /// The direct store's values are not found under their former name.
        case formerName(String)
        /// The two are filled differently, each as its text says.
        case fill(stopping: String, direct: String)
        case links
        case order
        /// A migration's SQL meets other values, or runs in another order.
        case sql
        /// The direct store is refused, for this reason.
        case refusal(String)
    }

    let subject: SchemaChange.Subject
    let cause: Cause

    /// The differences for a store of `start`, which stops at `past` or does not. None if it cannot open in `past` at all.
    static func all(from start: Ancestor, through past: SchemaHistory, to history: SchemaHistory) -> [RouteDifference] {
        let first: [MigrationStep] = past.route(from: start.schema, applied: start.applied)
        guard refusals(on: first).isEmpty else { return [] }
        let direct: [MigrationStep] = history.route(from: start.schema, applied: start.applied)
        let second: [MigrationStep] = history.route(from: past.schema, applied: Set(past.names))
        let origin = Provenance(of: start.schema)
        let (stopping, skipping): (Provenance, Provenance) = (
            origin.following(first + second), origin.following(direct)
        )
        let index = SchemaIndex(history.schema)
        let inUse: Set<SchemaChange.Subject> = stopping.typesInUse(in: index).union(skipping.typesInUse(in: index))
        var found: Set<RouteDifference> = []
        for subject in Set(stopping.values.keys).union(skipping.values.keys)
        where subject.section == .entities || inUse.contains(SchemaChange.Subject(subject.section, subject.name)) {
            guard subject.member == nil || stopping.holds(subject) && skipping.holds(subject),
                let cause = cause(
                    stopping.values[subject] ?? Provenance.Value(), skipping.values[subject] ?? Provenance.Value())
            else { continue }
            var declared: SchemaChange.Subject = subject
            if subject.section == .entities, let member = subject.member {
                declared.name =
                    index.lineage(of: subject.name).first {
                        ($0.attributes.map(\.name) + $0.relationships.map(\.name)).contains(member)
                    }?.name ?? subject.name
            }
            found.insert(RouteDifference(subject: declared, cause: cause))
        }
        // What took a forgotten name holds the values that were lost, and needs no finding of its own.
        let named: Set<RouteDifference> = found.filter { $0.cause != .formerName("") }
        if !found.isEmpty { return Array(named.isEmpty ? found : named) }
        return refusals(on: second).isEmpty ? refusals(on: direct) : []
    }

    private static func refusals(on steps: [MigrationStep]) -> [RouteDifference] {
        steps.flatMap { step in
            step.uncovered.map { RouteDifference(subject: $0.subject, cause: .refusal($0.summary)) }
                + (step.applicability.obstacle.map {
                    [RouteDifference(subject: SchemaChange.Subject(.schema, ""), cause: .refusal($0))]
                } ?? [])
        }
    }

    private static func cause(_ stopping: Provenance.Value, _ direct: Provenance.Value) -> Cause? {
        if stopping.isExempt || direct.isExempt || stopping.signature == direct.signature { return nil }
        let odd: Set<String> = stopping.sources.symmetricDifference(direct.sources)
        if odd.contains(where: { $0.hasPrefix("#") }) { return .sql }
        if odd.contains(where: { $0.hasSuffix(">") || $0.hasSuffix("<") }) { return .links }
        if !odd.isEmpty { return .formerName(stopping.sources.subtracting(direct.sources).min() ?? "") }
        return stopping.order != direct.order
            ? .order : .fill(stopping: stopping.fill?.text ?? "nil", direct: direct.fill?.text ?? "nil")
    }
}
