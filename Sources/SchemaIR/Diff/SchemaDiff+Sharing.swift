// Which changes leave a store fit for the release from before them.
//
// That release names only its own columns. Say that it knows `Note(text)`, and the store has gained `stars`:
//
//     INSERT INTO Note (_id, text) VALUES (7, 'a')      stars is NULL, or its column's DEFAULT
//
// So a change can be shared if all that the older release names is still there and means the same, and whatever it writes
// is valid for the newer one. A kind of change that is not listed here cannot be shared.
extension Schema {
    /// Whether a release of this schema may use a store of `newer` as it is: `newer.minVersion` admits it, and every difference
    /// can be shared. The caller must also see that the store has had exactly this release's migrations.
    ///
    /// With equal versions it can hold both ways. Opening a store goes by `leavesAlone(storeOf:)`.
    package func canShare(storeOf newer: Schema) -> Bool {
        newer.promisesStore(to: self) && SchemaDiff(from: self, to: newer).canBeShared
    }

    /// Whether a release of this schema, on opening a store of `other`, shares it rather than migrates it.
    ///
    /// Of two schemas with one version, the newer is the one that has more entities or attributes. If neither has, the store
    /// is migrated, so that a change to only `minVersion` or an index reaches it.
    package func leavesAlone(storeOf other: Schema) -> Bool {
        canShare(storeOf: other) && (version != other.version || !SchemaDiff(from: other, to: self).canBeShared)
    }

    /// Whether the other's version lies between `minVersion` and `version`. A schema without one counts as version 0.
    package func promisesStore(to older: Schema) -> Bool {
        guard let minVersion else { return false }
        return minVersion <= older.version ?? 0 && older.version ?? 0 <= version ?? 0
    }
}

/// Why a release cannot use a store that has had some change.
package enum SharingObstacle: Sendable {
    /// No change of its kind can be shared.
    case kindOfChange
    case subclassOfOldEntity
    case linkToOldEntity
    /// A required attribute's column has no DEFAULT for the older release's inserts, because its default is not a constant.
    case noConstantDefault
    /// The same, because the column also holds the rows of other entities.
    case requiredInSubclass
    /// The same, because SQL has no exact literal for the value.
    case inexactDefault
    case onUpdate
    case ignoring
    /// The table has a column of that name, such as a sibling subclass's, which would be renamed.
    case siblingName
}

extension SchemaDiff {
    fileprivate var canBeShared: Bool { changes.allSatisfy { sharingObstacle(to: $0) == nil } }

    /// What keeps a release of the old schema from a store that has had the change, or nil if nothing does.
    package func sharingObstacle(to change: SchemaChange) -> SharingObstacle? {
        let subject: SchemaChange.Subject = change.subject
        switch change.kind {
        case .versionChanged, .minVersionChanged, .storesChanged, .formatChanged, .accessChanged, .importsChanged,
            .swiftNameChanged, .snapshotChanged, .transientChanged, .initializerChanged, .mixinChanged, .typeAdded,
            .typeRemoved, .indexAdded, .indexRemoved, .postgresSQLAdded:
            return nil
        case .entityAdded: return obstacle(toEntity: subject.name)
        case .attributeAdded where !isNew(subject.name):
            return obstacle(toAttribute: PropertyPath(subject.name, subject.member ?? ""))
        case .attributeAdded, .relationshipAdded, .uniqueAdded, .cascadeWidened:
            return isNew(subject.name) ? obstacle(toEntity: subject.name) : .kindOfChange
        default: return .kindOfChange
        }
    }

    private func isNew(_ entity: String) -> Bool { matching.entities.oldNames[entity] == nil }

    /// The older release could not read the rows of a new subclass, nor apply the delete rules of a new link.
    private func obstacle(toEntity name: String) -> SharingObstacle? {
        for entity in new.lineage(of: name) {
            if !isNew(entity.name) { return .subclassOfOldEntity }
            for side in entity.relationships where !isNew(side.destination) { return .linkToOldEntity }
        }
        return nil
    }

    private func obstacle(toAttribute path: PropertyPath) -> SharingObstacle? {
        guard let attribute = new.attribute(at: path) else { return .kindOfChange }
        if attribute.isSetOnUpdate { return .onUpdate }
        if attribute.ignoring != nil { return .ignoring }
        let root: String = new.root(of: path.entity)
        for relative in old.family(of: root) {
            for name in relative.storedPropertyNames where name.lowercased() == path.name.lowercased() {
                return .siblingName
            }
        }
        if attribute.type.isOptional { return nil }
        guard case .constant(let value) = attribute.defaultValue else { return .noConstantDefault }
        if root != path.entity { return .requiredInSubclass }
        if value.string?.containsByte(where: { $0 == 0 }) == true { return .inexactDefault }
        guard let scalar = attribute.type.scalar, scalar.isFloatingPoint || scalar == .date else { return nil }
        let stored: Double? = value.number.flatMap { scalar == .float ? Float($0).map(Double.init) : Double($0) }
        return stored?.hasExactLiteral == true ? nil : .inexactDefault
    }
}

extension Double {
    /// Whether every release of SQLite reads the number's text back as exactly this value.
    package var hasExactLiteral: Bool { abs(self) < 1e9 && (self * 16).rounded() == self * 16 }
}
