import SchemaIR

extension Schema {
    /// This schema as it would be if another branch's migrations had come first. It keeps its own names, which the
    /// SQL of its own branch reads. `own` are the migrations of that branch that it has had, and `start` is where they began.
    func rebased(over others: [Migration], taking own: [Migration], since start: Schema) -> Schema {
        guard let theirs = others.last?.to else { return self }
        let merged: Schema = SchemaHistory(self, migrations: others + own).lastMigrationEnd(
            for: self, applied: Set(own.map(\.name)))
        var result: Schema = IntermediateSchema(
            from: merged, toward: omitting(Set(others.flatMap(\.losses))), reading: nil
        )
        .schema
        // An intermediate schema leaves each constraint as loose as either branch has it.
        let stages: [Schema] = others.flatMap { [$0.from, $0.to] }
        result.tighten(by: SchemaDiff(from: stages[0], to: theirs.recallingRenames(through: stages.dropLast())))
        if !own.isEmpty { result.tighten(by: SchemaDiff(from: start, to: self)) }
        return result.withoutLooseEnds()
    }

    /// Takes on the constraints that a branch has added.
    private mutating func tighten(by branch: SchemaDiff) {
        let source: SchemaIndex = branch.matching.new
        let names = SchemaMatching(from: source.schema, to: undoingRenames(in: source.schema))
        for change in branch.changes
        where change.risk == .conditional || [.madeRequired, .uniqueAdded, .ignoringChanged].contains(change.kind) {
            let subject: SchemaChange.Subject = names.translate(
                change.kind.isRemoval ? branch.matching.translate(change.subject) : change.subject)
            let entity: Int? = entities.firstIndex { $0.name == subject.name }
            switch change.kind {
            case .uniqueAdded:
                let keys: [String] = change.keys.compactMap { names.newName(ofProperty: $0, of: change.subject.name) }
                guard let entity, keys.count == change.keys.count, !entities[entity].uniques.contains(keys) else {
                    break
                }
                entities[entity].uniques.append(keys)
            case .ignoringChanged:
                let ignoring: TextFolding? = source.attribute(change.subject)?.ignoring
                editAttribute(subject) {
                    if $0.type.scalar == .string { $0.ignoring = ignoring?.union($0.ignoring) ?? $0.ignoring }
                }
            case .abstractChanged: if let entity { entities[entity].isAbstract = true }
            case .caseRemoved: removeCase(subject)
            case .madeRequired, .boundsChanged, .typeChanged, .countChanged, .cardinalityChanged:
                if let model = source.attribute(change.subject) {
                    editAttribute(subject) { $0.tighten(change.kind, like: model, type: names.translate(model.type)) }
                } else if let entity,
                    let model = source.relationship(at: PropertyPath(change.subject.name, change.subject.member ?? "")),
                    let offset = entities[entity].relationships.firstIndex(where: { $0.name == subject.member })
                {
                    let order: MemberOrder = entities[entity].relationships[offset].order ?? .arrival
                    entities[entity].relationships[offset].cardinality =
                        model.isToMany
                        ? .many(order: order, minCount: model.minCount, maxCount: model.maxCount) : model.cardinality
                }
            default: break
            }
        }
    }

    private mutating func editAttribute(_ subject: SchemaChange.Subject, _ edit: (inout Attribute) -> Void) {
        func apply(to attributes: inout [Attribute]) {
            if let offset = attributes.firstIndex(where: { $0.name == subject.member }) { edit(&attributes[offset]) }
        }
        if subject.section == .structs, let offset = structs.firstIndex(where: { $0.name == subject.name }) {
            apply(to: &structs[offset].fields)
        } else if let offset = entities.firstIndex(where: { $0.name == subject.name }) {
            apply(to: &entities[offset].attributes)
        }
    }

    /// A case that a default still names has to stay.
    private mutating func removeCase(_ subject: SchemaChange.Subject) {
        let index = SchemaIndex(self)
        let isNamed: Bool = (entities.flatMap(\.attributes) + structs.flatMap(\.fields)).contains { attribute in
            guard case .constant(let value) = attribute.defaultValue else { return false }
            return index.namedTypes(within: attribute.type).contains(.enumeration(subject.name))
                && value.text.contains(JSON.string(subject.member ?? "").text)
        }
        guard !isNamed, let offset = enums.firstIndex(where: { $0.name == subject.name }), enums[offset].cases.count > 1
        else { return }
        enums[offset].cases.removeAll { $0.name == subject.member }
    }
}

extension Attribute {
    /// `type` is the model's, in this schema's names.
    fileprivate mutating func tighten(_ kind: SchemaChange.Kind, like model: Attribute, type other: ValueType) {
        if kind == .madeRequired { type = type.unwrapped }
        if kind == .typeChanged { type = type.isOptional ? .optional(other.unwrapped) : other.unwrapped }
        guard type.unwrapped == other.unwrapped else { return }
        if kind != .madeRequired { bounds = model.bounds }
        defaultValue = model.defaultValue
    }
}
