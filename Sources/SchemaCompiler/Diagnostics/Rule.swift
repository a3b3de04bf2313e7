/// A kind of finding. Its id is stable, and docs/reference/rules.md explains each one.
package struct Rule: Hashable, Sendable {
    package enum Severity: String, Sendable {
        case error, warning
    }

    package let id: String
    package let severity: Severity

    package init(_ id: String, _ severity: Severity = .error) {
        self.id = id
        self.severity = severity
    }
}

extension Rule {
    package static let yamlSyntax: Rule = Rule("yaml-syntax")
    package static let yamlTag: Rule = Rule("yaml-tag")
    package static let yamlAnchor: Rule = Rule("yaml-anchor")
    package static let limitExceeded: Rule = Rule("limit-exceeded")
    package static let duplicateKey: Rule = Rule("duplicate-key")
    package static let unknownKey: Rule = Rule("unknown-key")
    package static let missingKey: Rule = Rule("missing-key")
    package static let invalidValue: Rule = Rule("invalid-value")
    package static let conflictingSetting: Rule = Rule("conflicting-setting")
    package static let invalidMinVersion: Rule = Rule("invalid-min-version")
    package static let invalidName: Rule = Rule("invalid-name")
    package static let reservedName: Rule = Rule("reserved-name")
    package static let duplicateName: Rule = Rule("duplicate-name")
    package static let typeCollision: Rule = Rule("type-collision")
    package static let invalidRename: Rule = Rule("invalid-rename")
    package static let unknownType: Rule = Rule("unknown-type")
    package static let invalidType: Rule = Rule("invalid-type")
    package static let emptyType: Rule = Rule("empty-type")
    package static let recursiveStruct: Rule = Rule("recursive-struct")
    package static let emptyDefault: Rule = Rule("empty-default")
    package static let invalidDefault: Rule = Rule("invalid-default")
    package static let invalidBounds: Rule = Rule("invalid-bounds")
    package static let invalidTransient: Rule = Rule("invalid-transient")
    package static let invalidOnUpdate: Rule = Rule("invalid-on-update")
    package static let invalidIgnoring: Rule = Rule("invalid-ignoring")
    package static let unknownEntity: Rule = Rule("unknown-entity")
    package static let unknownMixin: Rule = Rule("unknown-mixin")
    package static let inheritanceCycle: Rule = Rule("inheritance-cycle")
    package static let unknownProperty: Rule = Rule("unknown-property")
    package static let invalidKeyProperty: Rule = Rule("invalid-key-property")
    package static let invalidRelationship: Rule = Rule("invalid-relationship")
    package static let invalidDeleteOrphans: Rule = Rule("invalid-delete-orphans")
    package static let unknownInverse: Rule = Rule("unknown-inverse")
    package static let inverseMismatch: Rule = Rule("inverse-mismatch")
    package static let ambiguousInverse: Rule = Rule("ambiguous-inverse")
    package static let nullifyRequired: Rule = Rule("nullify-required")
    package static let requiredCycle: Rule = Rule("required-cycle")

    package static let cascadeToParent: Rule = Rule("cascade-to-parent", .warning)
    package static let cascadeManyToMany: Rule = Rule("cascade-many-to-many", .warning)
    package static let noAction: Rule = Rule("no-action", .warning)
    package static let weakID: Rule = Rule("weak-id", .warning)
    package static let minCountBlocksDelete: Rule = Rule("min-count-blocks-delete", .warning)
    package static let hiddenID: Rule = Rule("hidden-id", .warning)
    package static let cascadeOneWay: Rule = Rule("cascade-one-way", .warning)
    package static let abstractDestination: Rule = Rule("abstract-destination", .warning)
    package static let sharedTypeName: Rule = Rule("shared-type-name", .warning)
    package static let systemTypeName: Rule = Rule("system-type-name", .warning)
    package static let uniqueDefault: Rule = Rule("unique-default", .warning)
    package static let flatUnique: Rule = Rule("flat-unique", .warning)
    package static let similarSchemaName: Rule = Rule("similar-schema-name", .warning)
    package static let hiddenSchemaFile: Rule = Rule("hidden-schema-file", .warning)

    package static let naming: Rule = Rule("naming", .warning)
    package static let missingDoc: Rule = Rule("missing-doc", .warning)
    package static let unusedType: Rule = Rule("unused-type", .warning)
    package static let redundantIndex: Rule = Rule("redundant-index", .warning)

    /// The warnings that are off unless a project asks for them.
    package static let optional: [Rule] = [.naming, .missingDoc, .unusedType, .redundantIndex]

    /// The rules that `silence` and a project's `rules` take.
    package static let warnings: [Rule] =
        [
            .cascadeToParent, .cascadeManyToMany, .noAction, .weakID, .minCountBlocksDelete, .hiddenID, .cascadeOneWay,
            .abstractDestination, .sharedTypeName, .systemTypeName, .uniqueDefault, .flatUnique, .similarSchemaName,
            .hiddenSchemaFile, .postgresRowWidth,
        ] + optional
}
