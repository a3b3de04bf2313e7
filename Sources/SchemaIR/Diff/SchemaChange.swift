/// What a change can do to stored data.
package enum Risk: String, CaseIterable, Comparable, Sendable {
    /// It applies to any store.
    case safe
    /// It applies, and loses nothing, if the rows allow it.
    case conditional
    /// It discards data, so a migration has to allow it.
    case destructive

    package static func < (left: Risk, right: Risk) -> Bool {
        left != right && (left == .safe || right == .destructive)
    }
}

/// One difference between two schemas.
package struct SchemaChange: Equatable, Sendable {
    /// The raw values begin the ids that migration files hold, so they never change.
    package enum Kind: String, CaseIterable, Sendable {
        case schemaRenamed = "schema-renamed"
        case versionChanged = "version-changed"
        case minVersionChanged = "min-version-changed"
        case accessChanged = "access-changed"
        case importsChanged = "imports-changed"
        case swiftNameChanged = "swift-name-changed"
        case typeAdded = "type-added"
        case typeRemoved = "type-removed"
        case typeRenamed = "type-renamed"
        case caseAdded = "case-added"
        case caseRemoved = "case-removed"
        case caseRenamed = "case-renamed"
        case fieldAdded = "field-added"
        case fieldRemoved = "field-removed"
        case fieldRenamed = "field-renamed"
        case entityAdded = "entity-added"
        case entityRemoved = "entity-removed"
        case entityRenamed = "entity-renamed"
        case parentChanged = "parent-changed"
        case abstractChanged = "abstract-changed"
        case snapshotChanged = "snapshot-changed"
        case attributeAdded = "attribute-added"
        case attributeRemoved = "attribute-removed"
        case attributeRenamed = "attribute-renamed"
        case transientChanged = "transient-changed"
        case propertyMoved = "property-moved"
        case typeChanged = "type-changed"
        case madeRequired = "made-required"
        case madeOptional = "made-optional"
        case defaultChanged = "default-changed"
        case onUpdateChanged = "on-update-changed"
        case ignoringChanged = "ignoring-changed"
        case boundsChanged = "bounds-changed"
        case relationshipAdded = "relationship-added"
        case relationshipRemoved = "relationship-removed"
        case relationshipRenamed = "relationship-renamed"
        case destinationChanged = "destination-changed"
        case cardinalityChanged = "cardinality-changed"
        case countChanged = "count-changed"
        case orderChanged = "order-changed"
        case orderRemoved = "order-removed"
        case inverseChanged = "inverse-changed"
        case deleteRuleChanged = "delete-rule-changed"
        case deleteOrphansChanged = "delete-orphans-changed"
        case uniqueAdded = "unique-added"
        case uniqueRemoved = "unique-removed"
        case indexAdded = "index-added"
        case indexRemoved = "index-removed"
        // The rest bear on no table, and only the `diff` command reports them.
        case initializerChanged = "initializer-changed"
        case mixinChanged = "mixin-changed"
        case cascadeWidened = "cascade-widened"
        case formatChanged = "format-changed"
        case storesChanged = "stores-changed"
        case postgresSQLAdded = "postgres-sql-added"
        case migrationAdded = "migration-added"
        case migrationEdited = "migration-edited"
        case migrationRemoved = "migration-removed"
        case migrationRetired = "migration-retired"

        /// Whether the subject is named as in the old schema, because the new one does not have it.
        package var isRemoval: Bool {
            [.typeRemoved, .caseRemoved, .fieldRemoved, .entityRemoved, .attributeRemoved, .relationshipRemoved]
                .contains(self)
        }
    }

    /// A declaration: an entity, an enum or a struct, or with `member` one of its properties, cases or fields.
    package struct Subject: Hashable, Sendable, CustomStringConvertible {
        package enum Section: Sendable { case schema, entities, enums, structs }

        package var section: Section
        package var name: String
        package var member: String?

        package init(_ section: Section, _ name: String, _ member: String? = nil) {
            self.section = section
            self.name = name
            self.member = member
        }

        package init(_ path: PropertyPath) { self.init(.entities, path.entity, path.name) }

        package var description: String { member.map { "\(name).\($0)" } ?? name }
    }

    package var kind: Kind
    package var subject: Subject
    /// The keys of a unique constraint or an index, or the case that is merged into the subject.
    package var keys: [String] = []
    package var risk: Risk
    package var breaksSource: Bool
    /// What changed, in a sentence with no full stop.
    package var summary: String
    /// For a removal, the new declarations that the subject may have been renamed to.
    package var possibleNewNames: [String] = []
    /// The properties of the new schema whose stored values this change may leave invalid.
    package var propertiesToCheck: [PropertyPath] = []
    /// Whether existing objects are left without a value that they must have, unless a migration sets one.
    package var needsValue: Bool = false

    /// Such as `attribute-removed:Book.title` or `unique-added:Book(author+title)`.
    package var id: String {
        "\(kind.rawValue):\(subject)" + (keys.isEmpty ? "" : "(\(keys.joined(separator: "+")))")
    }

    /// Renames are never guessed. This only points at what could be one.
    package var suggestion: String? {
        if possibleNewNames.isEmpty { return nil }
        let names: String = possibleNewNames.alphabetical().prefix(3).joined(separator: " or ")
        return
            "if it was renamed to \(names), write 'renamedFrom: \(subject.member ?? subject.name)' there to keep its data"
    }

    package init(
        _ kind: Kind, _ subject: Subject, _ risk: Risk, breaksSource: Bool = false, _ summary: String
    ) {
        self.kind = kind
        self.subject = subject
        self.risk = risk
        self.breaksSource = breaksSource
        self.summary = summary
    }

    /// A safe change.
    init(_ kind: Kind, _ subject: Subject, breaksSource: Bool = false, _ summary: String) {
        self.init(kind, subject, .safe, breaksSource: breaksSource, summary)
    }
}
