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

    var all: [Candidate] { unfiltered.filter { !path.siblings.contains($0.label) } }

    private var unfiltered: [Candidate] {
        if path.isKey, !context.keys.isEmpty {
            return context.keys.map { Candidate($0, .key, meaning: Glossary.meaning(ofKey: $0, of: context.kind)) }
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
        case "unique", "indexed", "transient", "ordered", "abstract", "snapshot": return Candidate.flags
        case "access": return Candidate.values(AccessLevel.allCases.map(\.rawValue))
        case "silence": return Candidate.values(Rule.warnings.map(\.id))
        default: return []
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

    /// `keys` lead into the fields of a struct.
    private func defaults(under keys: [String]) -> [Candidate] {
        if keys == Vocabulary.generator { return Candidate.values(Generator.allCases.map(\.rawValue)) }
        var type: ValueType? = (context.draft as? AttributeDraft)?.type
        for key in keys {
            guard case .structure(let name) = type?.leaf else { continue }
            type = (schema?.types[name]?.member(named: key) as? AttributeDraft)?.type
        }
        switch type?.leaf {
        case .structure(let name) where path.isKey:
            return candidates(schema?.types[name]?.members ?? []).map { Candidate($0.label, .key, detail: $0.detail) }
        case .enumeration(let name): return candidates(schema?.types[name]?.members ?? [])
        case .scalar(.bool): return Candidate.flags
        default:
            let words: [ScalarType?: String] = [.date: "now", .uuid: "random", .string: "{ generate: uuid }"]
            return Candidate.values(keys.isEmpty ? words[type?.scalar].map { [$0] } ?? [] : [])
        }
    }
}
