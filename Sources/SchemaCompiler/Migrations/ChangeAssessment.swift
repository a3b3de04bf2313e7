import SchemaIR

// The migrator checks the rows wherever a change may leave them invalid. An author is asked only where valid rows can fail it.
extension MigrationStep {
    /// The changes that valid rows can fail, whatever their risk.
    package var conditionalChanges: [SchemaChange] { diff.changes.filter(canFail) }

    /// The changes, each conditional exactly if valid rows can fail it and it discards nothing.
    package var assessedChanges: [SchemaChange] {
        diff.changes.map { original in
            var change: SchemaChange = original
            if change.risk != .destructive { change.risk = canFail(change) ? .conditional : .safe }
            return change
        }
    }

    private func canFail(_ change: SchemaChange) -> Bool {
        let matching: SchemaMatching = diff.matching
        if change.kind == .uniqueAdded {
            let paths: [PropertyPath] = change.keys.map { PropertyPath(change.subject.name, $0) }
            let isOneToOne: Bool = matching.new.relationships(of: change.subject.name).contains {
                change.keys.contains($0.property.name) && matching.new.link(of: $0).kind == .oneToOne
            }
            return !isOneToOne && !matching.formerEntities(within: change.subject.name).isEmpty
                && (change.risk != .safe || paths.contains(where: sets))
        }
        if change.risk == .safe || change.kind == .parentChanged { return false }
        if change.kind == .abstractChanged { return true }
        if change.propertiesToCheck.allSatisfy({ matching.formerEntities(within: $0.entity).isEmpty }) { return false }
        if change.risk == .conditional || change.needsValue { return !cannotBeBroken(change) }
        switch change.kind {
        case .entityRemoved: return !shortOfMembers(after: change).isEmpty
        case .destinationChanged: return change.propertiesToCheck.contains(where: needsMembers)
        case .typeChanged:
            return matching.new.isUniqueKey(change.subject)
                && matching.new.attribute(change.subject).map(repeats) == true
        default: return false
        }
    }

    private func repeats(_ attribute: Attribute) -> Bool {
        attribute.defaultValue != nil && attribute.defaultValue != .random
    }

    private func needsMembers(_ path: PropertyPath) -> Bool {
        diff.matching.new.relationship(at: path)?.counts.lowerBound ?? 0 > 0
    }

    /// The relationships that must hold something, and may lose it when an entity's objects go.
    func shortOfMembers(after removal: SchemaChange) -> [PropertyPath] {
        let deleted: [PropertyPath?] = ownerships.filter {
            $0.entity == removal.subject.name && !$0.side.property.isShared(in: diff.matching.old)
                && migration?.cascades.contains($0.key) == true
        }.map { diff.matching.old.inverse(of: $0.side.property)?.path }
        return diff.matching.relationships.compactMap { match in
            guard let path = match.new?.path, removal.propertiesToCheck.contains(path),
                !deleted.contains(match.old?.path)
            else {
                return nil
            }
            return needsMembers(path) ? path : nil
        }
    }

    /// Whether the links that a new relationship takes from its inverse were within its counts already.
    private func fitsItsInverse(_ path: PropertyPath) -> Bool {
        let matching: SchemaMatching = diff.matching
        guard let side = matching.new.relationship(at: path), let inverse = matching.new.inverse(of: side),
            !sets(inverse.path) || matching.formerEntities(within: inverse.owner).isEmpty
        else { return false }
        var origins: [Owned<Relationship>] = []
        for match in matching.relationships where match.new?.path == inverse.path {
            if let old = match.old, !origins.contains(old) { origins.append(old) }
        }
        return matching.relationships.filter { $0.old == nil && $0.new?.path == path }.flatMap(\.entities).allSatisfy {
            entity in
            let held: [ClosedRange<Int>] = origins.filter {
                matching.old.entity(entity, isKindOf: $0.property.destination)
            }
            .map(matching.old.holderCounts)
            let counts: ClosedRange<Int> = held.count > 1 ? 0...Int.max : held.first ?? 0...0
            return counts.clamped(to: side.counts) == counts
        }
    }

    /// Whether the old schema's own rules already keep every value within the new ones.
    private func cannotBeBroken(_ change: SchemaChange) -> Bool {
        let matching: SchemaMatching = diff.matching
        if change.kind == .cardinalityChanged || change.kind == .countChanged {
            return matching.relationships.allSatisfy { match in
                guard let before = match.old?.property, let after = match.new,
                    after.path == change.propertiesToCheck.first
                else {
                    return true
                }
                let counts: ClosedRange<Int> =
                    matching.old.concreteFamily(of: before.destination).isEmpty
                    ? 0...0 : matching.old.inverse(of: before).map(matching.old.holderCounts) ?? before.counts
                return counts.clamped(to: after.property.counts) == counts
            }
        }
        if change.kind == .relationshipAdded { return change.propertiesToCheck.allSatisfy(fitsItsInverse) }
        guard change.kind == .boundsChanged || change.kind == .typeChanged, change.risk == .conditional,
            let after = matching.new.attribute(change.subject)
        else { return false }
        let formers: [Attribute] =
            change.subject.section == .structs
            ? matching.formerly(change.subject).flatMap(matching.old.attribute).map { [$0] } ?? []
            : matching.attributes.filter { $0.new?.path == change.propertiesToCheck.first }.compactMap(\.old?.property)
        return formers.allSatisfy { before in
            if change.kind == .boundsChanged { return after.bounds.admits(before.effectiveBounds) }
            guard before.type.scalar?.integerRange != nil, let scalar = after.type.scalar else { return false }
            let limit: Int64 = scalar == .float ? 1 << 24 : 1 << 53
            let exact: ClosedRange<Int64> = scalar.integerRange ?? -limit...limit
            return Bounds(min: String(exact.lowerBound), max: String(exact.upperBound)).admits(before.effectiveBounds)
        }
    }
}

extension Attribute {
    /// The limits that its values really keep to: an integer's range too, and a Float's bounds as a Float has them.
    fileprivate var effectiveBounds: Bounds {
        var result: Bounds = bounds
        if let range = type.scalar?.integerRange {
            (result.min, result.max) = (bounds.min ?? String(range.lowerBound), bounds.max ?? String(range.upperBound))
        } else if type.scalar == .float {
            func rounded(_ text: String?) -> String? { text.flatMap { Float($0) }.map { String(Double($0)) } }
            (result.min, result.max) = (rounded(bounds.min), rounded(bounds.max))
        }
        return result
    }
}

extension SchemaIndex {
    /// How many objects can really hold one destination through a relationship.
    fileprivate func holderCounts(of side: Owned<Relationship>) -> ClosedRange<Int> {
        if concreteFamily(of: side.owner).isEmpty { return 0...0 }
        let declared: ClosedRange<Int> = inverse(of: side.property)?.property.counts ?? 0...Int.max
        return entities[side.owner]?.uniques.contains([side.property.name]) == true
            ? declared.clamped(to: 0...1) : declared
    }
}

extension Relationship {
    /// Whether a destination that it holds may be held by another owner too.
    fileprivate func isShared(in index: SchemaIndex) -> Bool { index.inverse(of: self)?.property.isToMany ?? true }
}

extension SchemaChange {
    /// Whether it discards something that a later schema can bring back, empty, by a safe change.
    package var discardsSomethingWhole: Bool { risk == .destructive && (kind.isRemoval || kind == .orderRemoved) }

    /// The entry of `allow` which accepts that.
    package var restorationID: String { "restored-empty:\(subject)" }
}

extension SchemaDiff {
    /// The highest risk of any change.
    package var risk: Risk { changes.map(\.risk).max() ?? .safe }
}

extension SchemaIndex {
    /// The stored attribute of an entity, or the field of a struct.
    package func attribute(_ subject: SchemaChange.Subject) -> Attribute? {
        subject.section == .structs
            ? structs[subject.name]?.fields.first { $0.name == subject.member }
            : attribute(at: PropertyPath(subject.name, subject.member ?? ""))
    }
}
