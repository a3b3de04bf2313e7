/// Every difference between two schemas, judged. Declared order and docs make no difference.
package struct SchemaDiff: Sendable {
    package let matching: SchemaMatching
    /// Sorted by subject, and then by id. No two have the same id.
    package private(set) var changes: [SchemaChange] = []

    var old: SchemaIndex { matching.old }
    var new: SchemaIndex { matching.new }

    package init(from oldSchema: Schema, to newSchema: Schema) {
        matching = SchemaMatching(from: oldSchema, to: newSchema)
        let found: [SchemaChange] =
            headerChanges() + typeChanges() + entityChanges() + attributeChanges() + relationshipChanges()
            + constraintChanges()
        // A property that several entities had on their own, and now inherit, is judged once for each.
        let order: [String] = found.map { "\($0.subject) \($0.id)" }
        var previous: String?
        for offset in sortedOffsets(below: order.count, by: { order[$0] < order[$1] }) {
            defer { previous = order[offset] }
            guard previous == order[offset] else {
                changes.append(found[offset])
                continue
            }
            let (first, second): (SchemaChange, SchemaChange) = (changes.removeLast(), found[offset])
            var worst: SchemaChange = second.risk > first.risk ? second : first
            worst.breaksSource = first.breaksSource || second.breaksSource
            worst.propertiesToCheck = first.propertiesToCheck + second.propertiesToCheck
            changes.append(worst)
        }
    }

    private func headerChanges() -> [SchemaChange] {
        let (before, after): (Schema, Schema) = (old.schema, new.schema)
        let subject: SchemaChange.Subject = SchemaChange.Subject(.schema, after.name)
        var found: [SchemaChange] = []
        if before.name != after.name {
            found.append(
                SchemaChange(.schemaRenamed, subject, breaksSource: true, "\(before.name) is renamed to \(after.name)"))
        }
        func compare(_ kind: SchemaChange.Kind, _ key: String, _ was: Int?, _ now: Int?) {
            guard was != now else { return }
            let numbers: [String] = [was, now].map { $0.map(String.init) ?? "none" }
            found.append(SchemaChange(kind, subject, "the \(key) changes from \(numbers[0]) to \(numbers[1])"))
        }
        compare(.versionChanged, "version", before.version, after.version)
        compare(.minVersionChanged, "minVersion", before.minVersion, after.minVersion)
        if before.access != after.access {
            found.append(
                SchemaChange(
                    .accessChanged, subject, breaksSource: before.access == .public || after.access == .internal,
                    "access changes from \(before.access) to \(after.access)"))
        }
        if Set(before.imports) != Set(after.imports) {
            found.append(SchemaChange(.importsChanged, subject, "the imported modules change"))
        }
        for name in Set(before.externalTypes).symmetricDifference(after.externalTypes) {
            let isAdded: Bool = after.externalTypes.contains(name)
            found.append(
                SchemaChange(
                    isAdded ? .typeAdded : .typeRemoved, SchemaChange.Subject(.schema, name),
                    "external type \(name) is \(isAdded ? "added" : "removed")"))
        }
        return found
    }

    /// A change of the stored name, or else of the name in Swift alone.
    func nameChange(
        _ kind: SchemaChange.Kind, _ subject: SchemaChange.Subject, from before: some Declaration,
        to after: some Declaration
    ) -> [SchemaChange] {
        nameChange(kind, subject, from: before.naming, to: after.naming)
    }

    @inline(never)
    private func nameChange(
        _ kind: SchemaChange.Kind, _ subject: SchemaChange.Subject, from before: Naming, to after: Naming
    ) -> [SchemaChange] {
        let (was, now): (String, String) = (before.swiftName ?? before.name, after.swiftName ?? after.name)
        let breaks: Bool = was != now
        if before.name != after.name {
            return [SchemaChange(kind, subject, breaksSource: breaks, "\(subject) is renamed from \(before.name)")]
        }
        let summary: String = "\(subject) is called \(now) in Swift, not \(was)"
        return breaks ? [SchemaChange(.swiftNameChanged, subject, breaksSource: true, summary)] : []
    }
}
