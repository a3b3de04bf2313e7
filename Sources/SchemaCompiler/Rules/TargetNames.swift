/// Checks that schemas whose code lands in one Swift module declare different types.
///
/// `target` names the module that a file belongs to, or gives nil where that is not known.
func checkTypeCollisions(among schemas: [SchemaDraft], target: (SourceFile) -> String?, log: DiagnosticLog) {
    guard schemas.count > 1 else { return }
    typealias Claim = (schema: SchemaDraft, type: TypeDraft?, position: SourcePosition)
    var claims: [[String?]: Claim] = [:]
    for schema in schemas {
        let module: String? = target(schema.position.file)
        let own: [Claim] = [(schema, nil, schema.position)] + schema.declared.map { (schema, $0, $0.position) }
        for claim in own {
            let name: String = claim.type?.swiftName ?? schema.name + "Schema"
            guard let first = claims[[module, name]] else {
                claims[[module, name]] = claim
                continue
            }
            if first.schema === schema || (first.type?.kind == .external || claim.type?.kind == .external) { continue }
            let clash: String =
                "schemas '\(first.schema.name)' and '\(schema.name)' both declare the Swift type '\(name)'"
            let notes: [Diagnostic.Note] = [Diagnostic.Note("the other is here", at: first.position)]
            if module != nil {
                log.report(
                    .typeCollision, clash, at: claim.position,
                    fix: "give one a 'swiftName', or move the schemas to separate targets", notes: notes)
            } else if first.type?.isSilent(about: .sharedTypeName) != true {
                (claim.type ?? first.type)?.warn(
                    .sharedTypeName, "\(clash), so they cannot be in one target", at: claim.position,
                    fix: "give one a 'swiftName', or check the schemas separately", notes: notes)
            }
        }
    }
}
