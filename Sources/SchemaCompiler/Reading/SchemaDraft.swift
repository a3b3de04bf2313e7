import SchemaIR

/// One schema on its way from YAML to the IR. Each pass is an extension, in a file named for its job.
package final class SchemaDraft {
    /// A place that names a declaration.
    package struct Reference {
        package let target: Draft
        /// The start of the key or the scalar that has the name in it.
        package let start: SourcePosition
        /// The end of the scalar. A key is the name and nothing else.
        package let end: SourcePosition?
    }

    package let name: String
    package let position: SourcePosition
    let log: DiagnosticLog
    /// The top level of each of its files.
    var documents: [YAMLMapping] = []
    /// The words in whatever could not be read. A name among them may be declared there, so it is not called unknown.
    var unreadWords: Set<String> = []

    var access: AccessLevel?
    var version: Int?
    var minVersion: Int?
    var stores: [StoreKind]?
    var imports: [YAMLNode] = []
    /// Every type under its stored name. Where two share a name, the first.
    package var types: [String: TypeDraft] = [:]
    /// Every type, in source order.
    package var declared: [TypeDraft] = []
    var structs: [StructDraft] = []
    var mixins: [MixinDraft] = []
    var entities: [EntityDraft] = []
    /// Every name that was resolved, for editors.
    package private(set) var references: [Reference] = []
    var silenced: [Rule] = []
    var filledValues: Int = 0
    var mixedInAttributes: Int = 0

    init(name: String, at position: SourcePosition, log: DiagnosticLog) {
        self.name = name
        self.position = position
        self.log = log
    }

    func check() {
        readSettings()
        checkMinVersion()
        declareTypes()
        readMembers()
        resolveInheritance()
        checkMixinUses()
        checkNames()
        checkStructCycles()
        readDefaults()
        readConstraints()
        pairInverses()
        checkDeleteOrphans()
        checkRequiredRelationships()
        checkSizes()
        warnOfLikelyMistakes()
    }

    func refer(to target: Draft, in node: YAMLNode) {
        references.append(Reference(target: target, start: node.position, end: node.end))
    }

    func refer(to target: Draft, byKeyOf entry: YAMLEntry) {
        references.append(Reference(target: target, start: entry.position, end: nil))
    }

    package func entity(named name: String?) -> EntityDraft? { name.flatMap { types[$0] as? EntityDraft } }

    /// The IR. It means something only if `check` reported no error.
    package var schema: Schema {
        var schema = Schema(
            name: name, access: access ?? .internal, version: version, imports: Set(imports.map(\.text)).sorted(),
            externalTypes: declared.filter { $0.kind == .external }.map(\.name).sorted(),
            enums: declared.compactMap { ($0 as? EnumDraft)?.enumeration }.sortedByName(),
            structs: structs.map(\.structure).sortedByName(),
            entities: entities.sorted { $0.name < $1.name }.map { $0.entity },
            mixins: mixins.map(\.mixin).sortedByName())
        schema.minVersion = minVersion
        if let stores { schema.stores = stores }
        return schema
    }

    package var sourceFiles: [SourceFile] { documents.compactMap { $0["schema"]?.position.file } }

    package var sourceMap: SourceMap {
        SourceMap(
            schema: position, files: sourceFiles,
            types: types.mapValues { ($0.position, $0.members.map { ($0.name, $0.position) }) },
            silenced: silenced, silencedByType: types.mapValues(\.silenced))
    }
}
