import SchemaCompiler
import SchemaIR

/// One thing that completion offers.
struct Candidate {
    /// The raw values are the protocol's `CompletionItemKind`.
    enum Kind: Int {
        case property = 5
        case entity = 7
        case mixin = 8
        case key = 10
        /// A word of the language, which is YAML as it stands.
        case value = 12
        case enumeration = 13
        case enumCase = 20
        case valueType = 22
    }

    let label: String
    let kind: Kind
    var detail: String?
    var meaning: String?

    init(_ label: String, _ kind: Kind, detail: String? = nil, meaning: String? = nil) {
        (self.label, self.kind, self.detail, self.meaning) = (label, kind, detail, meaning)
    }

    init(_ draft: Draft, in schema: SchemaDraft) {
        let kind: Kind =
            switch draft.kind {
            case .entity: .entity
            case .mixin: .mixin
            case .attribute, .relationship, .field: .property
            case .enumeration: .enumeration
            case .enumCase: .enumCase
            case .structure, .external: .valueType
            }
        self.init(draft.name, kind, detail: SwiftSignature(of: draft, in: schema).text, meaning: draft.naming.doc)
    }

    static let flags: [Candidate] = values(["true", "false"])

    static func values(_ words: [String]) -> [Candidate] { words.map { Candidate($0, .value) } }

    static func inProjectFile(at path: YAMLPath) -> [Candidate] {
        let keys: [String] = path.steps.map(\.key)
        if path.isKey {
            return unwritten(
                keys.isEmpty ? ProjectFile.keys : keys == ["rules"] ? Rule.warnings.map(\.id) : [], at: path)
        }
        if keys == ["strict"] { return flags }
        return keys.count == 2 && keys[0] == "rules" ? values(RuleLevels.Level.allCases.map(\.rawValue)) : []
    }

    static func inMigration(at path: YAMLPath) -> [Candidate] {
        let keys: [String] = path.steps.map(\.key)
        let isInSQL: Bool = keys == ["repair"] || (keys.count == 2 && keys[0] == "set")
        if path.isKey {
            return unwritten(
                keys.isEmpty ? MigrationFile.keys : isInSQL ? StoreKind.allCases.map(\.rawValue) : [], at: path)
        }
        return keys == ["ifUnsure"] ? values(Migration.UnsurePolicy.allCases.map(\.rawValue)) : []
    }

    private static func unwritten(_ keys: [String], at path: YAMLPath) -> [Candidate] {
        keys.filter { !path.siblings.contains($0) }.map { Candidate($0, .key) }
    }
}
