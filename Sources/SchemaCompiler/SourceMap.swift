/// Where the declarations of one schema are written.
package struct SourceMap: Sendable {
    /// The schema's name in its first file.
    package let schema: SourcePosition
    /// The files that make up the schema, by path.
    package let files: [SourceFile]
    let types: [String: (position: SourcePosition, members: [(name: String, position: SourcePosition)])]
    let silenced: [Rule]
    let silencedByType: [String: [Rule]]

    /// Whether a warning is silenced at a type, or in the whole schema.
    package func isSilent(about rule: Rule, at type: String) -> Bool {
        silenced.contains(rule) || silencedByType[type]?.contains(rule) == true
    }

    /// The position of an entity, an enum or a struct, or of a property, case or field that it declares itself.
    /// Both names are stored names.
    package func position(of type: String, member: String? = nil) -> SourcePosition? {
        guard let member else { return types[type]?.position }
        return types[type]?.members.first { $0.name == member }?.position
    }
}
