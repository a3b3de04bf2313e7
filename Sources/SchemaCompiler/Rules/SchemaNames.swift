/// Warns of a schema whose name looks like a slip for another's. Its files would quietly make a schema, and a store, of their own.
///
/// `target` names the module that a file belongs to, or gives nil where that is not known.
func checkSimilarNames(among schemas: [SchemaDraft], target: (SourceFile) -> String?, log: DiagnosticLog) {
    guard schemas.count > 1 else { return }
    // The larger of two is taken for the one that was meant.
    let bySize: [SchemaDraft] = schemas.sorted {
        ($1.documents.count, $1.declared.count, $0.name) < ($0.documents.count, $0.declared.count, $1.name)
    }
    var earlier: [String?: [String: SchemaDraft]] = [:]
    for schema in bySize {
        let module: String? = target(schema.position.file)
        defer { earlier[module, default: [:]][schema.name] = schema }
        // `ShopV1` and `ShopV2` differ on purpose, and so do short words such as `Deck` and `Desk`.
        let letters: String = schema.name.filter { !$0.isNumber }
        func mayBeMeant(_ name: String) -> Bool {
            name.filter { !$0.isNumber } != letters && max(name.count, schema.name.count) > 4
        }
        guard let name = log.nearest(to: schema.name, among: earlier[module, default: [:]].keys.filter(mayBeMeant)),
            let meant = earlier[module]?[name], !meant.silenced.contains(.similarSchemaName),
            !schema.silenced.contains(.similarSchemaName)
        else { continue }
        log.report(
            .similarSchemaName, "'\(schema.name)' is a schema of its own, apart from '\(name)'", at: schema.position,
            fix:
                "did you mean '\(name)'? If both are intended, add 'silence: \(Rule.similarSchemaName.id)' to this file",
            notes: [Diagnostic.Note("the other is here", at: meant.position)])
    }
}
