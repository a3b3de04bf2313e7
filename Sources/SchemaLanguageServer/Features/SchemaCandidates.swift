import SchemaCompiler
import SchemaIR

/// What suits a place in a schema file.
struct SchemaCandidates {
    private let path: YAMLPath
    /// Nil until the file names its schema.
    private let schema: SchemaDraft?
    private let context: SchemaContext

    init(at path: YAMLPath, in schema: SchemaDraft?) {
        (self.path, self.schema, context) = (path, schema, SchemaContext(path, in: schema))
    }

    var all: [Candidate] {
        unfiltered.filter { !path.siblings.contains($0.label) && !path.siblings.contains("-" + $0.label) }
    }

    private var unfiltered: [Candidate] {
        if path.isKey, !context.keys.isEmpty {
            return context.keys.filter(suits).map {
                Candidate($0, .key, meaning: Glossary.meaning(ofKey: $0, of: context.kind))
            }
        }
        guard case .value(let key, let under) = context.place else { return [] }
        if key == "default" { return defaults(under: under) }
        // A lone word on a line of a list in brackets was taken for a key.
        guard !path.isKey || path.steps.last?.value.kind == .list else { return [] }
        switch key {
        case "type":
            return ScalarType.allCases.map { Candidate($0.rawValue, .valueType) }
                + types { [.enumeration, .structure, .external].contains($0.kind) }
        case "to": return types { $0.kind == .entity }
        case "inherits": return types { ($0 as? EntityDraft)?.lineage.contains { $0 === context.draft } == false }
        case "uses": return types { $0.kind == .mixin }
        case "inverse": return inverses + [Candidate("none", .value, meaning: "The relationship is one-way.")]
        case "deleteRule":
            return DeleteRule.allCases.map { Candidate($0.rawValue, .value, meaning: Glossary.meaning(of: $0)) }
        case "orderBy": return sortable(of: destination, withToOnes: false)
        case "unique" where context.kind == .entity, "indexes":
            return sortable(of: context.draft as? EntityDraft, withToOnes: true)
        case "unique", "indexed", "transient", "ordered", "abstract", "snapshot", "customInit", "deleteOrphans":
            return Candidate.flags
        case "onUpdate": return Candidate.values(["now"])
        case "ignoring": return Candidate.values(Vocabulary.differences)
        case "access": return Candidate.values(AccessLevel.allCases.map(\.rawValue))
        case "stores": return Candidate.values(StoreKind.allCases.map(\.rawValue))
        case "silence": return Candidate.values(Rule.warnings.map(\.id))
        default: return []
        }
    }

    /// Whether a key goes with the declaration's type, as far as that is known.
    private func suits(_ key: String) -> Bool {
        let type: ValueType? = (context.draft as? AttributeDraft)?.type
        switch key {
        case "min", "max": return type.map { $0.scalar?.isNumber == true || $0.scalar == .date } ?? true
        case "minLength", "maxLength": return type?.hasLength ?? true
        case "ordered", "orderBy", "minCount", "maxCount":
            return (context.draft as? RelationshipDraft).map { $0.destination == nil || $0.isToMany } ?? true
        case "onUpdate": return type.map { $0.scalar == .date } ?? true
        case "ignoring": return type.map { $0.scalar == .string } ?? true
        case "deleteOrphans":
            return (context.draft as? RelationshipDraft).map { $0.isToMany || $0.inverse?.isToMany != true } ?? true
        default: return true
        }
    }

    private func candidates(_ drafts: [Draft]) -> [Candidate] {
        schema.map { schema in drafts.map { Candidate($0, in: schema) } } ?? []
    }

    private func types(where isWanted: (TypeDraft) -> Bool) -> [Candidate] {
        candidates(schema?.declared.filter(isWanted) ?? [])
    }

    private var destination: EntityDraft? { schema?.entity(named: (context.draft as? RelationshipDraft)?.destination) }

    /// The destination's relationships that lead back, and are not spoken for.
    private var inverses: [Candidate] {
        guard let side = context.draft else { return [] }
        let free: [RelationshipDraft]? = destination?.relationships.filter { other in
            let isPaired: Bool = other.inverse?.keys["inverse"] != nil
            return other.destination == side.owner && other.keys["inverse"]?.text ?? side.name == side.name && !isPaired
                && (other !== side)
        }
        return candidates(free ?? [])
    }

    private func sortable(of entity: EntityDraft?, withToOnes: Bool) -> [Candidate] {
        let members: [Draft] = entity?.lineage.reversed().flatMap(\.members) ?? []
        return candidates(
            members.filter { member in
                guard let attribute = member as? AttributeDraft else {
                    return withToOnes && (member as? RelationshipDraft)?.isToMany == false
                }
                return !attribute.isTransient && attribute.type?.isStructured != true
            })
    }

    /// `keys` lead into dictionaries and the fields of structs.
    private func defaults(under keys: [String]) -> [Candidate] {
        var type: ValueType? = (context.draft as? AttributeDraft)?.type
        if keys == Vocabulary.generator, type?.scalar != nil {
            return Candidate.values(Generator.allCases.map(\.rawValue))
        }
        for key in keys {
            switch type?.element {
            case .dictionary(let value): type = value
            case .structure(let name): type = (schema?.types[name]?.member(named: key) as? AttributeDraft)?.type
            default: return []
            }
        }
        if case .structure(let name) = type?.element, path.isKey {
            return candidates(schema?.types[name]?.members ?? []).map { Candidate($0.label, .key, detail: $0.detail) }
        }
        return path.isKey
            ? [] : values(of: type, isWhole: keys.isEmpty) + Candidate.values(type?.isOptional == true ? ["nil"] : [])
    }

    private func values(of type: ValueType?, isWhole: Bool) -> [Candidate] {
        switch type?.element {
        case .enumeration(let name): return candidates(schema?.types[name]?.members ?? [])
        case .scalar(.bool): return Candidate.flags
        default:
            let words: [ScalarType?: String] = [.date: "now", .uuid: "random", .string: DefaultValue.newUUIDText]
            return Candidate.values(isWhole ? words[type?.scalar].map { [$0] } ?? [] : [])
        }
    }
}

extension ValueType {
    /// The type beneath arrays and optionals, neither of which is a step of a `YAMLPath`.
    fileprivate var element: ValueType {
        if case .array(let inner) = unwrapped { inner.element } else { unwrapped }
    }
}
