import SchemaCompiler
import SchemaIR

/// A declaration as Swift code sees it.
struct SwiftSignature {
    private let draft: Draft
    private let schema: SchemaDraft

    init(of draft: Draft, in schema: SchemaDraft) { (self.draft, self.schema) = (draft, schema) }

    /// Such as `var books: ToMany<Book>`.
    var text: String {
        let name: String = draft.swiftName
        switch draft.kind {
        case .attribute, .relationship, .field: return "var \(name)" + (type.map { ": " + $0 } ?? "")
        case .enumCase: return "case \(name)"
        case .enumeration:
            return "enum \(name): String" + ((draft as? EnumDraft)?.isOrdered == true ? ", Comparable" : "")
        case .structure: return "struct \(name): Codable"
        case .mixin: return "protocol \(name): PersistentModel"
        case .external: return name
        case .entity:
            let entity: Entity? = (draft as? EntityDraft)?.entity
            let bases: [String] = [entity?.parent ?? "PersistentModel"] + (entity?.mixins ?? [])
            return "class \(name): " + bases.map(swiftName).joined(separator: ", ")
        }
    }

    /// The type of a property or a field, unless it has an error.
    var type: String? {
        if let attribute = draft as? AttributeDraft { return attribute.type.map(spelling) }
        guard let side = draft as? RelationshipDraft, let name = side.destination.map(swiftName) else { return nil }
        switch side.cardinality {
        case .one: return name
        case .optional: return name + "?"
        case .many(let order, _, _): return "\(order == .manual ? "OrderedToMany" : "ToMany")<\(name)>"
        }
    }

    private func spelling(of type: ValueType) -> String {
        switch type {
        case .scalar, .external: type.spelling
        case .enumeration(let name), .structure(let name): swiftName(of: name)
        case .array(let element): "[\(spelling(of: element))]"
        case .dictionary(let value): "[String: \(spelling(of: value))]"
        case .optional(let wrapped): spelling(of: wrapped) + "?"
        }
    }

    private func swiftName(of type: String) -> String { schema.types[type]?.swiftName ?? type }
}
