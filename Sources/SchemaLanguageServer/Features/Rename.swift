import SchemaCompiler
import SchemaIR

/// Renames a declaration and its uses, and records the former name so that stores keep their data.
///
/// The result is compiled before it is offered. It must have no new error, and differ in nothing but the name.
struct Rename {
    let symbol: Symbol
    private let analysis: Analysis

    init(_ symbol: Symbol?, in analysis: Analysis) throws(ResponseError) {
        let foreign: Set<String> = Set(
            analysis.schemas.filter { $0 !== symbol?.schema }.flatMap(\.sourceFiles).map(\.path))
        if let path = analysis.unreadable.first(where: { !foreign.contains($0) }) {
            throw Rename.refusal("first fix the YAML syntax of \(Rename.name(of: path)), where a use could be missed")
        }
        guard let symbol else {
            throw Rename.refusal(
                "put the cursor on an entity, a property, an enum, a case, a struct, a field or a mixin")
        }
        guard symbol.draft.kind != .external else {
            throw Rename.refusal(
                "'\(symbol.draft.name)' is declared in Swift, and an external type has no 'renamedFrom'")
        }
        (self.symbol, self.analysis) = (symbol, analysis)
    }

    func edits(to name: String) throws(ResponseError) -> [Edit] {
        let draft: Draft = symbol.draft
        guard name != draft.name else { return [] }
        if let problem = NameRules.problem(withStoredName: name, as: draft.role) {
            throw Rename.refusal("\(name.quotedForMessage) cannot be a stored name: \(problem)")
        }
        var edits: [Edit] = symbol.occurrences.map {
            // A name is text, even one that could be read as true or false.
            $0.name.range == $0.token
                ? $0.name.text.replace($0.token, with: YAMLText.scalar(name))
                : $0.name.text.respell($0.name.range, of: $0.token, as: name)
        }
        if isStored {
            let editor = DeclarationEditor(draft, in: symbol.declaration.text)
            // Some store may have been made under the name that is given up, even when an earlier one comes back.
            edits +=
                draft.naming.renamedFrom.contains(name)
                ? editor.replace(name, appending: draft.name, in: "renamedFrom")
                : editor.append(YAMLText.scalar(draft.name), to: "renamedFrom")
        }
        try verify(edits)
        return edits
    }

    private var isStored: Bool { symbol.draft.kind != .mixin && (symbol.draft as? AttributeDraft)?.isTransient != true }

    private func verify(_ edits: [Edit]) throws(ResponseError) {
        let result = Analysis(analysis.files.map { analysis.text(of: $0).applying(edits) })
        let known = Dictionary(grouping: analysis.compilation.diagnostics.filter(\.isError), by: \.rule)
        let errors: [Diagnostic] = result.compilation.diagnostics.filter(\.isError)
        for (rule, found) in Dictionary(grouping: errors, by: \.rule).sorted(by: { $0.key.id < $1.key.id })
        where found.count > known[rule]?.count ?? 0 {
            let new: Diagnostic =
                found.first { error in known[rule]?.contains { $0.message == error.message } != true } ?? found[0]
            throw Rename.refusal("that would be an error: \(new.message)")
        }
        guard let before = analysis.checked(symbol.schema),
            let after = result.schema(holding: symbol.declaration.text.path).flatMap(result.checked)
        else { return }
        if let surprise = SchemaDiff(from: before, to: after).changes.first(where: { !isExpected($0, in: after) }) {
            throw Rename.refusal("that would change more than the name: \(surprise.summary)")
        }
    }

    private func isExpected(_ change: SchemaChange, in schema: Schema) -> Bool {
        switch change.kind {
        case .entityRenamed, .attributeRenamed, .relationshipRenamed, .typeRenamed, .caseRenamed, .fieldRenamed,
            .swiftNameChanged:
            return true
        case .transientChanged: return !isStored || symbol.draft is TypeDraft || isInValues
        case .defaultChanged:
            // The default of an enum or a struct spells out the names of its cases and fields.
            let holders: [Attribute] =
                schema.entities.filter { $0.name == change.subject.name }.flatMap(\.attributes)
                + schema.structs.filter { $0.name == change.subject.name }.flatMap(\.fields)
            return isInValues && holders.contains { $0.name == change.subject.member && $0.type.leaf.scalar == nil }
        default: return false
        }
    }

    private var isInValues: Bool { symbol.draft.kind == .enumCase || symbol.draft.kind == .field }

    private static func refusal(_ reason: String) -> ResponseError {
        ResponseError(.requestFailed, "cannot rename: " + reason)
    }

    private static func name(of path: String) -> Substring { path.split(separator: "/").last ?? "" }
}
