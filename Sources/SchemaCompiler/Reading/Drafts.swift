import SchemaIR

/// A declaration as it is being checked. Unlike the IR it knows where it was written, and it may be incomplete:
/// a part that could not be read is nil, and later passes say nothing that depends on it.
package class Draft {
    package enum Kind: String {
        case entity, mixin, attribute, relationship, field
        case enumeration = "enum"
        case enumCase = "case"
        case structure = "struct"
        case external = "external type"
    }

    package let kind: Kind
    package let position: SourcePosition
    /// What is written after its name.
    package let value: YAMLNode
    package let keys: YAMLMapping
    package let naming: Naming
    /// The name of the type that this is a member of.
    package let owner: String?
    let silenced: [Rule]
    private let log: DiagnosticLog

    init(_ kind: Kind, _ entry: YAMLEntry, keys: YAMLMapping, owner: String? = nil, log: DiagnosticLog) {
        self.kind = kind
        self.position = entry.position
        self.value = entry.value
        self.keys = keys
        self.owner = owner
        self.log = log
        let swiftName: String? = keys.text("swiftName")
        naming = Naming(
            entry.name, swiftName: swiftName == entry.name ? nil : swiftName,
            doc: keys["doc"]?.checkAnchor(log: log) == true ? keys.text("doc").flatMap(Draft.tidied) : nil,
            renamedFrom: keys["renamedFrom"] == nil ? [] : keys.scalars("renamedFrom").map(\.text))
        silenced = keys.silencedRules(log: log)
    }

    package final var name: String { naming.name }
    package final var swiftName: String { naming.swiftName ?? naming.name }
    /// How a message names the declaration: `Book` or `Book.title`.
    package final var path: String { owner.map { "\($0).\(name)" } ?? name }

    /// Where a key's value is written, or else the declaration's name.
    final func position(of key: String) -> SourcePosition { keys[key]?.position ?? position }

    final func note(_ message: String = "is declared here") -> Diagnostic.Note {
        Diagnostic.Note("'\(path)' \(message)", at: position)
    }

    final func isSilent(about rule: Rule) -> Bool { silenced.contains(rule) }

    final func warn(
        _ rule: Rule, _ message: String, at place: SourcePosition, fix: String, notes: [Diagnostic.Note] = [],
        remedies: [Remedy] = []
    ) {
        guard !isSilent(about: rule) else { return }
        log.report(
            rule, message, at: place, fix: "\(fix); if it is intended, add 'silence: \(rule.id)'", notes: notes,
            remedies: remedies + [.append(key: "silence", item: rule.id, declaration: position)])
    }

    final func setting(_ key: String, to value: String) -> Remedy {
        .set(key: key, value: value, declaration: position)
    }
    final func removing(_ key: String) -> Remedy { .remove(key: key, declaration: position) }

    /// A block scalar ends in a line break that its author did not mean.
    private static func tidied(_ doc: String) -> String? {
        var text: String = doc
        while text.last?.isWhitespace == true { text.removeLast() }
        return text.isEmpty ? nil : text
    }
}

extension YAMLMapping {
    func silencedRules(log: DiagnosticLog) -> [Rule] {
        self["silence"] == nil ? [] : scalars("silence").compactMap { YAMLMapping.warning(named: $0, log: log) }
    }

    private static func warning(named node: YAMLNode, log: DiagnosticLog) -> Rule? {
        if let rule = Rule.warnings.first(where: { $0.id == node.text }) { return rule }
        let ids: [String] = Rule.warnings.map(\.id)
        log.report(
            .invalidValue, "\(node.summary) is not a warning, and only warnings can be silenced", at: node.position,
            fix: log.suggestion(for: node.text, among: ids, otherwise: "write \(Spelling.list(ids))"))
        return nil
    }
}

/// An attribute of an entity, or a field of a struct.
package final class AttributeDraft: Draft {
    enum Progress {
        case unread, reading, read, failed
    }

    package var type: ValueType?
    var bounds: Bounds = Bounds()
    package var isTransient: Bool = false
    var isSetOnUpdate: Bool = false
    var ignoring: TextFolding?
    var defaultValue: DefaultValue?
    /// A struct's default takes in those of its fields, so defaults are read on demand.
    var defaultProgress: Progress = .unread

    package var attribute: Attribute? {
        guard let type else { return nil }
        return Attribute(
            naming, type: type, defaultValue: defaultValue, bounds: bounds, isTransient: isTransient,
            isSetOnUpdate: isSetOnUpdate, ignoring: ignoring)
    }
}

package final class RelationshipDraft: Draft {
    package var destination: String?
    /// The destination, or else what it is probably a misspelling of. Nil if no name could be read at all.
    var likelyDestination: String?
    package var cardinality: Cardinality = .optional
    /// Nil if what was written is not a rule.
    var deleteRule: DeleteRule?
    var deletesOrphans: Bool = false
    /// Weak, since the two sides point at each other. Their entities keep them alive.
    package weak var inverse: RelationshipDraft?
    /// Whether an error leaves it unknown what the inverse is.
    package var isInverseUnknown: Bool = false

    package var isToMany: Bool { cardinality != .one && cardinality != .optional }

    package var relationship: Relationship? {
        guard let destination, let deleteRule else { return nil }
        return Relationship(
            naming, destination: destination, cardinality: cardinality, inverse: inverse?.name, deleteRule: deleteRule,
            deletesOrphans: deletesOrphans)
    }
}

/// An enum, a struct, a mixin, an entity or an external type.
package class TypeDraft: Draft {
    /// Its own cases, fields or properties, in written order, after those of its mixins.
    package var members: [Draft] = []
    private lazy var membersByName: [String: Draft] = Dictionary(members.map { ($0.name, $0) }) { first, _ in first }

    /// Only for use once the members are read.
    package final func member(named name: String) -> Draft? { membersByName[name] }
}

package final class EnumDraft: TypeDraft {
    package var isOrdered: Bool = false

    var enumeration: EnumType {
        EnumType(naming, cases: members.map { EnumType.Case($0.naming) }, isOrdered: isOrdered)
    }
}

final class StructDraft: TypeDraft {
    var fields: [AttributeDraft] = []
    var hasCustomInit: Bool = false

    var structure: StructType {
        StructType(naming, fields: fields.compactMap(\.attribute), hasCustomInit: hasCustomInit)
    }
}

/// A mixin, or what an entity has in common with one. An entity shares the very drafts of its mixins' attributes.
package class AttributeHolder: TypeDraft {
    var attributes: [AttributeDraft] = []
    var uniques: [[String]] = []
    var indexes: [[SortKey]] = []
    /// Whether an error may have hidden some of its properties, or its parent.
    var isIncomplete: Bool = false
}

final class MixinDraft: AttributeHolder {
    var mixin: Mixin {
        Mixin(naming, attributes: attributes.compactMap(\.attribute), uniques: uniques, indexes: indexes)
    }
}

package final class EntityDraft: AttributeHolder {
    var mixins: [MixinDraft] = []
    package var relationships: [RelationshipDraft] = []
    var isAbstract: Bool = false
    var hasSnapshot: Bool = false
    var hasCustomInit: Bool = false
    weak var parent: EntityDraft?

    /// The entity, and then its ancestors up to the root.
    package var lineage: [EntityDraft] { parent == nil ? [self] : Array(sequence(first: self, next: \.parent)) }

    func property(named name: String) -> Draft? { member(named: name) ?? parent?.property(named: name) }

    package var entity: Entity {
        Entity(
            naming, parent: parent?.name, isAbstract: isAbstract, hasSnapshot: hasSnapshot,
            hasCustomInit: hasCustomInit,
            attributes: attributes.compactMap { $0.attribute },
            relationships: relationships.compactMap { $0.relationship },
            uniques: uniques, indexes: indexes, mixins: mixins.map(\.name))
    }
}
