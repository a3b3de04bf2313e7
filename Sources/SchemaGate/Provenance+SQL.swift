import SchemaCompiler
import SchemaIR
import SchemaSQL

extension Provenance {
    /// Applies a step's repairs, and gives what each key of its `set` would be made from.
    mutating func runSQL(of step: MigrationStep) -> [String: Value] {
        guard let migration = step.migration else { return [:] }
        let index: SchemaIndex = step.diff.matching.old
        var computed: [String: Value] = [:]
        for (offset, reading) in SQLReading.all(in: migration).enumerated() {
            let effect = RepairEffect(of: reading.text)
            let action: MigrationApplicability.Action = step.applicability.action(for: reading.statement)
            // Unless the author has said so, a store that only looks past a `set` is compared with those that run it.
            if action == .skip, migration.ifUnsure != .skip { continue }
            let isExempt: Bool = action != .run && action != .fillOnly
            let inputs: String =
                "\(migration.name) \(offset) " + self.inputs(of: reading, seeingRows: effect.hasQuery, in: index)
            if let key = reading.key {
                computed[key] = Value(sources: ["#" + digest(of: inputs)], isExempt: isExempt)
                continue
            }
            for subject in targets(of: effect, in: index) {
                let before: Value = holds(subject) ? values[subject] ?? Value() : Value()
                let direction: String =
                    subject.member.flatMap { index.relationship(at: PropertyPath(subject.name, $0)) } == nil ? "" : ">"
                values[subject] = Value(
                    sources: ["#" + digest(of: inputs + before.signature) + direction],
                    isExempt: isExempt || before.isExempt)
            }
        }
        return computed
    }

    /// What a statement writes. An entity's own entry stands for which rows it has, and comes after its properties.
    private func targets(of effect: RepairEffect, in index: SchemaIndex) -> [Subject] {
        guard effect.action != .other else { return [] }
        return index.schema.entities.filter { !$0.isAbstract }.flatMap { entity -> [Subject] in
            let isTarget: Bool = index.root(of: entity.name).lowercased() == effect.table
            func isWritten(_ path: PropertyPath) -> Bool {
                isTarget
                    && (effect.action == .insert
                        || !effect.columns.isDisjoint(with: [path.name.lowercased(), path.description.lowercased()]))
            }
            let sides: [PropertyPath] = index.relationships(of: entity.name).filter { side in
                index.link(of: side).first.path.description.lowercased() == effect.table
                    || !side.property.isToMany && isWritten(side.path)
            }.map(\.path)
            let members: [String?] = (index.storedAttributes(of: entity.name).map(\.path).filter(isWritten) + sides)
                .map(\.name)
            let changesRows: Bool =
                isTarget && (effect.action != .update || effect.removesRows || effect.columns.contains(Column.entity))
            return (members + (changesRows ? [nil] : [])).map { Subject(.entities, entity.name, $0) }
        }
    }

    /// The provenance of all that some SQL may read, with no names in it: those are the migration's own on every route.
    private func inputs(of reading: SQLReading, seeingRows: Bool, in index: SchemaIndex) -> String {
        var found: [String] = []
        for entity in index.schema.entities where holds(Subject(.entities, entity.name)) {
            if seeingRows, reading.reads(Subject(.entities, index.root(of: entity.name))) {
                found.append(values[Subject(.entities, entity.name)]?.signature ?? "")
            }
            for side in index.relationships(of: entity.name) where reading.reads(side.path) {
                found.append(values[Subject(.entities, entity.name, side.property.name)]?.signature ?? "")
            }
            for attribute in index.storedAttributes(of: entity.name) where reading.reads(attribute.path) {
                let value: Value = values[Subject(.entities, entity.name, attribute.property.name)] ?? Value()
                found.append(value.signature + attribute.property.type.storageClass.rawValue)
                guard !value.sources.isEmpty else { continue }
                for type in index.namedTypes(within: attribute.property.type) {
                    let members: [Subject] =
                        (index.enums[type.spelling]?.cases.map { Subject(.enums, type.spelling, $0.name) } ?? [])
                        + (index.structs[type.spelling]?.fields.map { Subject(.structs, type.spelling, $0.name) }
                            .filter(reading.reads) ?? [])
                    found += members.compactMap { values[$0] }.filter { !$0.sources.isEmpty || $0.fill != nil }.map(
                        \.signature)
                }
            }
        }
        return found.sorted().joined(separator: " ")
    }
}
