import SchemaCompiler

/// What a place in a schema file is for, going by the keys above it.
struct SchemaContext {
    enum Place: Equatable {
        /// Among the keys of the file, or of a declaration.
        case keys
        /// Among the names of declarations.
        case names(Draft.Kind)
        /// In the value of a key, under some further keys.
        case value(String, under: [String] = [])
    }

    private(set) var place: Place = .keys
    /// The kind of the nearest declaration around the place.
    private(set) var kind: Draft.Kind?
    /// That declaration, if the compiler could read it.
    private(set) var draft: Draft?

    init(_ path: YAMLPath, in schema: SchemaDraft?) {
        for step in path.steps {
            switch place {
            case .keys: enter(key: step.key)
            case .value(let key, let under): place = .value(key, under: under + [step.key])
            case .names(let named):
                draft = kind == nil ? schema?.types[step.key] : (draft as? TypeDraft)?.member(named: step.key)
                (kind, place) = (named, .keys)
                if let key = SchemaContext.shortKey(of: named, value: step.value) { enter(key: key) }
            }
        }
    }

    /// The keys that may stand here.
    var keys: [String] {
        guard place == .keys else { return place == .value("default") && kind != nil ? generatorKeys : [] }
        return switch kind {
        case nil: Vocabulary.file
        case .entity: Vocabulary.entity
        case .mixin: Vocabulary.mixin
        case .attribute: Vocabulary.attribute
        case .relationship: Vocabulary.relationship
        case .field: Vocabulary.field
        case .enumeration: Vocabulary.enumeration
        case .enumCase: Vocabulary.enumCase
        case .structure: Vocabulary.structure
        case .external: []
        }
    }

    private var generatorKeys: [String] {
        [.string, .uuid].contains((draft as? AttributeDraft)?.type?.scalar) ? Vocabulary.generator : []
    }

    private mutating func enter(key: String) {
        let sections: [String: Draft.Kind] = [
            "entities": .entity, "mixins": .mixin, "enums": .enumeration, "structs": .structure,
            "attributes": .attribute,
            "relationships": .relationship, "fields": .field, "cases": .enumCase,
        ]
        place = !keys.contains(key) ? .value("") : sections[key].map(Place.names) ?? .value(key)
    }

    /// The key that a declaration's whole value stands for, if it is in the short form.
    private static func shortKey(of kind: Draft.Kind, value: YAMLNode) -> String? {
        if kind == .structure {
            return value.entries.contains { $0.name == "fields" && $0.value.kind == .mapping } ? nil : "fields"
        }
        return value.kind == .mapping
            ? nil : [.attribute: "type", .field: "type", .relationship: "to", .enumeration: "cases"][kind]
    }
}
