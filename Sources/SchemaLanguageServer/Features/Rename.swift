import SchemaCompiler
import SchemaIR

/// Renames a declaration and its uses, and records the former name so that stores keep their data.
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

    func edits(to name: String, in scope: Scope) throws(ResponseError) -> [Edit] {
        let draft: Draft = symbol.draft
        guard name != draft.name else { return [] }
        if let problem = NameRules.problem(withStoredName: name, as: draft.role) {
            throw Rename.refusal("\(name.quotedForMessage) cannot be a stored name: \(problem)")
        }
        let uses: [Edit] = symbol.occurrences.map {
            // A name is text, even one that could be read as true or false.
            $0.name.range == $0.token
                ? $0.name.text.replace($0.token, with: YAMLText.scalar(name))
                : $0.name.text.respell($0.name.range, of: $0.token, as: name)
        }
        let check = RenameCheck(of: symbol, in: analysis, scope: scope)
        let editor = DeclarationEditor(draft, in: symbol.declaration.text)
        // Some store may have been made under the name that is given up, even when an earlier one comes back.
        let record: [Edit] =
            draft.naming.renamedFrom.contains(name)
            ? editor.remove(name, from: "renamedFrom", appending: draft.name)
            : editor.append(YAMLText.scalar(draft.name), to: "renamedFrom")
        let edits: [Edit] = uses + (draft.isStored ? record : [])
        guard let objection = check.objection(to: edits) else { return edits }
        // Another declaration may have the name as a former one. That is no obstacle if no release gave it to this one.
        let unrecorded: [Edit] = uses + editor.remove(name, from: "renamedFrom")
        guard check.knowsReleases, objection.isClash, check.objection(to: unrecorded, recordsName: false) == nil else {
            throw Rename.refusal(objection.reason)
        }
        return unrecorded
    }

    private static func refusal(_ reason: String) -> ResponseError {
        ResponseError(.requestFailed, "cannot rename: " + reason)
    }

    private static func name(of path: String) -> Substring { path.split(separator: "/").last ?? "" }
}

extension Draft {
    /// Whether a store knows it by its name.
    var isStored: Bool { kind != .mixin && (self as? AttributeDraft)?.isTransient != true }
}
