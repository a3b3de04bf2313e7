import SchemaCompiler
import SchemaIR

/// Hands out names that are legal, and distinct both in the store and in Swift.
struct NameScope {
    private var stored: Set<String> = []
    private var swift: Set<String> = []
    /// Names that the source has, in lower case. A name that is made up never takes one of them.
    private var wanted: Set<String> = []

    /// The scope of a schema's entities and structs.
    static func types(of schema: String) -> NameScope { NameScope(swift: [schema + "Schema"]) }

    /// The cases of an enum, or nil unless each text can be stored as it is.
    static func cases(named texts: [String]) -> [EnumType.Case]? {
        var scope = NameScope()
        let cases: [EnumType.Case] = texts.map {
            EnumType.Case(scope.claim($0, swiftName: Words($0).lowerCamel, as: .enumCase).naming)
        }
        return !cases.isEmpty && cases.map(\.name) == texts ? cases : nil
    }

    mutating func expect(_ names: [String]) { wanted.formUnion(names.map { $0.lowercased() }) }

    /// Keeps the stored name and the Swift name wherever they are legal. `change` says why one was not.
    mutating func claim(
        _ name: String, swiftName: String? = nil, as role: NameRules.Role
    ) -> (naming: Naming, change: String?) {
        var changes: [String] = []
        var naming: Naming = Naming(name)
        if let problem = storedProblem(name, as: role) {
            naming.name = substitute(for: name, as: role)
            changes.append("\(name.quotedForMessage) is \(naming.name) here, since \(problem)")
        }
        var chosen: String = swiftName ?? naming.name
        if let problem = swiftProblem(chosen, as: role) {
            let refused: String = chosen
            chosen =
                swiftProblem(naming.name, as: role) == nil
                ? naming.name : substitute(for: naming.name, as: role, isStored: false)
            changes.append("the Swift name is \(chosen) in place of \(refused.quotedForMessage), since \(problem)")
        }
        if chosen != naming.name { naming.swiftName = chosen }
        stored.insert(naming.name.lowercased())
        swift.insert(chosen)
        return (naming, changes.isEmpty ? nil : changes.joined(separator: "; "))
    }

    /// The first of some names that is legal and free, or else one made from the first.
    mutating func claimFirst(of candidates: [String], as role: NameRules.Role = .property) -> String {
        let free: String? = candidates.first { storedProblem($0, as: role) == nil && swiftProblem($0, as: role) == nil }
        return claim(free ?? substitute(for: candidates.first ?? "", as: role), as: role).naming.name
    }

    private func storedProblem(_ name: String, as role: NameRules.Role) -> String? {
        if role == .property, name == "none" { return "'inverse: none' has a meaning of its own" }
        return NameRules.problem(withStoredName: name, as: role)
            ?? (stored.contains(name.lowercased()) ? "SQLite takes it for another of the names" : nil)
    }

    private func swiftProblem(_ name: String, as role: NameRules.Role) -> String? {
        guard NameRules.isIdentifier(name) else { return "that is not an identifier" }
        return NameRules.reservation(ofSwiftName: name, as: role) ?? (swift.contains(name) ? "that one is taken" : nil)
    }

    private func substitute(for name: String, as role: NameRules.Role, isStored: Bool = true) -> String {
        let isType: Bool = role == .entity || role == .valueType
        let noun: String = role == .entity ? "Entity" : "Value"
        let words: Words = Words(String(String.UnicodeScalarView(name.unicodeScalars.prefix(Limits.nameLength / 2))))
        var base: String = isType ? words.upperCamel : words.lowerCamel
        if !NameRules.isIdentifier(base) { base = (isType ? noun : noun.lowercased()) + base }
        if NameRules.reservation(ofSwiftName: base, as: role) != nil || base == "none" { base += noun }
        func isFree(_ candidate: String) -> Bool {
            let key: String = candidate.lowercased()
            return !swift.contains(candidate) && !(isStored && stored.contains(key))
                && (!wanted.contains(key) || key == name.lowercased())
        }
        if isFree(base) { return base }
        return (2...).lazy.map { base + String($0) }.first(where: isFree) ?? base
    }
}
