import SchemaStore

/// Everything that the runtime throws. It never holds a stored value, so it is safe to log.
///
/// ```swift
/// do { try context.save() } catch let error as PersistenceError where error.kind == .conflict {
///     try context.refresh()
/// }
/// ```
public struct PersistenceError: Error, Hashable, LocalizedError, CustomStringConvertible {
    /// What went wrong. Later releases may add kinds.
    public struct Kind: Hashable, Sendable, CustomStringConvertible {
        /// The kind's name, such as `conflict`.
        public let description: String

        fileprivate init(_ name: String) { description = name }
        fileprivate init(_ kind: StoreError.Kind) { description = kind.rawValue }

        /// A `deny` rule, or a required one-way relationship, protects the object.
        public static let deleteDenied: Kind = Kind("deleteDenied")
        /// Two objects have the same unique value.
        public static let uniqueViolation: Kind = Kind("uniqueViolation")
        /// A value is out of bounds, or could not be stored exactly.
        public static let invalidValue: Kind = Kind("invalidValue")
        /// A to-many breaks its `minCount` or `maxCount`.
        public static let countViolation: Kind = Kind("countViolation")
        /// A required to-one has no destination.
        public static let missingRelationship: Kind = Kind("missingRelationship")
        /// A relationship points at a deleted object.
        public static let linkToDeletedObject: Kind = Kind("linkToDeletedObject")
        /// An edit went to a placeholder, or to an object that an upsert discarded or another writer deleted. That
        /// edit is dropped, and a second save writes the others.
        public static let editToMissingObject: Kind = Kind("editToMissingObject")
        /// A position no longer names what the app may have meant. Take a list's objects before deleting any of them.
        public static let ambiguousPosition: Kind = Kind("ambiguousPosition")
        /// The store has no row for an object, which has been deleted or was never saved.
        public static let notFound: Kind = Kind("notFound")
        /// An object belongs to another context or schema, or the context cannot do this.
        public static let wrongContext: Kind = Kind("wrongContext")
        /// Another writer changed or deleted what this save changes.
        public static let conflict: Kind = Kind("conflict")
        /// The query cannot be answered, such as a sum that overflows.
        public static let invalidQuery: Kind = Kind("invalidQuery")
        /// An external type has to conform to `PlaceholderProviding`. It does not depend on what the store holds.
        public static let missingPlaceholderValue: Kind = Kind("missingPlaceholderValue")
        /// The store holds a value that the schema does not allow.
        public static let invalidStoredValue: Kind = Kind(.invalidStoredValue)
        /// The file is not a schemagen store.
        public static let notAStore: Kind = Kind(.notAStore)
        /// The file is damaged.
        public static let corruptStore: Kind = Kind(.corruptStore)
        /// The file cannot be written.
        public static let readOnly: Kind = Kind(.readOnly)
        /// The disk has no room.
        public static let diskFull: Kind = Kind(.diskFull)
        /// Another writer held the store for longer than the container's `busyTimeout`.
        public static let busy: Kind = Kind(.busy)
        /// The file cannot be opened or made.
        public static let cannotOpen: Kind = Kind(.cannotOpen)
        /// Any other failure of SQLite.
        public static let sqlite: Kind = Kind(.sqlite)
        /// The PostgreSQL server cannot be reached, or the connection was lost. Nothing was written.
        public static let connectionFailed: Kind = Kind(.connectionFailed)
        /// A statement on a PostgreSQL server took too long, or no connection came free. Nothing was written.
        public static let timedOut: Kind = Kind(.timedOut)
        /// The connection was lost during a commit, and the server is still away. The context's next save or rollback settles it.
        public static let commitUnknown: Kind = Kind("commitUnknown")
        /// Any other failure of PostgreSQL.
        public static let postgres: Kind = Kind(.postgres)
        /// A later release of the app has migrated the store.
        public static let storeIsNewer: Kind = Kind(.storeIsNewer)
        /// The store lacks a migration that this release has retired. It is left as it was.
        public static let storeIsTooOld: Kind = Kind(.storeIsTooOld)
        /// The store was migrated after this container opened it.
        public static let storeWasMigrated: Kind = Kind(.storeWasMigrated)
        /// The store's tables were changed by hand.
        public static let storeWasAltered: Kind = Kind(.storeWasAltered)
        /// The store needs a migration, and the container was told not to run one.
        public static let migrationRequired: Kind = Kind(.migrationRequired)
        /// A migration would lose data, or the rows do not allow it.
        public static let migrationRefused: Kind = Kind(.migrationRefused)
        /// Importing a Core Data or SwiftData store would lose data, or its rows do not fit the schema.
        public static let importRefused: Kind = Kind(.importRefused)
    }

    /// What went wrong.
    public let kind: Kind
    /// The entity concerned, if there is one.
    public let entity: String?
    /// The property concerned, if there is one. For a compound constraint, its names joined by commas.
    public let property: String?
    /// The schema's word for the rule that was broken, such as `deny`, `unique` or `minCount`.
    public let rule: String?
    /// The cause, in a sentence.
    public let description: String

    /// The same text as `description`.
    public var errorDescription: String? { description }

    package init(
        _ kind: Kind, _ description: String, entity: String? = nil, property: String? = nil, rule: String? = nil
    ) {
        self.kind = kind
        self.description = description
        self.entity = entity
        self.property = property
        self.rule = rule
    }

    /// An error whose text is the property's path and then `explanation`.
    package init(_ kind: Kind, at property: Property, rule: String? = nil, _ explanation: String) {
        self.init(
            kind, "\(property.path) \(explanation)", entity: property.path.entity, property: property.path.name,
            rule: rule)
    }

    package init(dangling relationship: RelationshipMap) {
        self.init(
            .linkToDeletedObject, at: relationship, rule: "noAction",
            "still points at a deleted \(relationship.destination.name), since \(relationship.inverse?.path ?? relationship.path) "
                + "has the delete rule noAction. Unlink or delete the \(relationship.owner.name) first.")
    }

    package init(deletedByAnotherWriter property: Property, key: Int64) {
        self = PersistenceError(.conflict, at: property, "cannot be saved, because another writer deleted the object")
            .inRow(key)
    }

    package init(changedByAnotherWriter property: Property, key: Int64) {
        self = PersistenceError(.conflict, at: property, "was changed by another writer").inRow(key)
    }

    package init(destinationDeleted relationship: RelationshipMap) {
        self.init(
            .conflict, at: relationship, "was given a \(relationship.destination.name) that another writer has deleted")
    }

    package init(destinationTaken relationship: RelationshipMap) {
        self.init(.conflict, at: relationship, "was given a destination that another writer has taken")
    }

    package init(duplicate properties: [Property], of owner: EntityMap) {
        let names: String = properties.map(\.path.name).joined(separator: ", ")
        self.init(
            .uniqueViolation,
            "\(owner.name).\(properties.count > 1 ? "(\(names))" : names) is unique, and two objects have the same value",
            entity: owner.name, property: names, rule: "unique")
    }

    package init(count: Int, breaking relationship: RelationshipMap) {
        let isShort: Bool = count < relationship.declaration.minCount
        self.init(
            .countViolation, at: relationship, rule: isShort ? "minCount" : "maxCount",
            isShort
                ? "would hold \(count), below its minCount of \(relationship.declaration.minCount)"
                : "would hold more than its maxCount of \(relationship.declaration.maxCount ?? 0)")
    }

    init(unreadable property: Property, key: Int64) {
        let type: String =
            (property as? AttributeMap)?.declaration.type.spelling
            ?? property.owner.relationship(at: property.slot).declaration.spelling
        self.init(.invalidStoredValue, at: property, rule: "type", "is not a valid \(type) in row \(key)")
    }

    package init(_ error: any Error) {
        switch error {
        case let error as PersistenceError: self = error
        case let error as StoreError:
            self.init(Kind(error.kind), error.description, entity: error.entity, property: error.property)
        default: self.init(.cannotOpen, String(describing: error))
        }
    }

    /// The same error, saying which object it is about.
    package func inRow(_ key: Int64) -> PersistenceError {
        let place: String = key.isProvisional ? "a new object" : "row \(key)"
        return PersistenceError(kind, "\(description) (in \(place))", entity: entity, property: property, rule: rule)
    }
}

/// Runs work on the store, so that whatever it throws is a `PersistenceError`.
@inline(__always)
func translatingErrors<Result>(_ body: () throws -> Result) throws -> Result {
    do { return try body() } catch { throw PersistenceError(error) }
}
