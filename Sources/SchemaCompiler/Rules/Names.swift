import SchemaIR

extension SchemaDraft {
    func checkNames() {
        checkSchemaName()
        for module in imports where !NameRules.isIdentifier(module.text) {
            log.report(
                .invalidName, "\(module.summary) is not the name of a module", at: module.position,
                fix: "write the name as it stands after 'import' in Swift")
        }
        let modules: Set<String> = Set(imports.map(\.text))
        for type in declared {
            guard type.kind != .external else {
                checkExternalName(type)
                continue
            }
            checkName(of: type)
            if type.swiftName == name + "Schema" { reportReserved(type, "it is the type that stands for the schema") }
            if modules.contains(type.swiftName) { reportReserved(type, "it would hide the imported module") }
            for member in type.members { checkName(of: member) }
            let inherited: [Draft] = (type as? EntityDraft)?.parent?.lineage.reversed().flatMap(\.members) ?? []
            checkDistinct(type.members, from: inherited)
        }
        checkDistinct(declared, from: [])
        checkSnapshotNames()
    }

    private func checkSchemaName() {
        guard !NameRules.isSchemaName(name) else { return }
        log.report(
            .invalidName, "\(name.quotedForMessage) cannot be the name of a schema", at: position,
            fix: "start with a letter, and use up to \(Limits.nameLength) letters, digits and '_'")
    }

    private func checkExternalName(_ type: TypeDraft) {
        let parts: [String] = type.name.split(separator: ".", omittingEmptySubsequences: false).map(String.init)
        if !parts.allSatisfy(NameRules.isIdentifier) {
            log.report(
                .invalidName, "\(type.name.quotedForMessage) is not the name of a Swift type", at: type.position,
                fix: "write Name or Module.Name, and use a typealias for a generic type")
        } else if parts.count == 1, let reason = NameRules.reservation(ofSwiftName: type.name, as: .valueType) {
            log.report(
                .reservedName, "'\(type.name)' cannot be an external type: \(reason)", at: type.position,
                fix: "remove it, or write it with its module")
        }
    }

    private func checkName(of draft: Draft) {
        let problem: String? =
            draft.kind == .relationship && draft.name == "none"
            ? "'inverse: none' means that there is no inverse"
            : NameRules.problem(withStoredName: draft.name, as: draft.role)
        if let problem {
            log.report(
                NameRules.isIdentifier(draft.name) ? .reservedName : .invalidName,
                "\(draft.name.quotedForMessage) cannot be a stored name: \(problem)", at: draft.position,
                fix: "rename the \(draft.kind.rawValue)")
        } else if !NameRules.isIdentifier(draft.swiftName) {
            log.report(
                .invalidName, "\(draft.swiftName.quotedForMessage) is not a Swift identifier",
                at: draft.position(of: "swiftName"),
                fix: "use letters, digits and '_', starting with a letter"
                    + (draft.naming.swiftName == nil ? ", or keep the stored name and add a 'swiftName'" : ""))
        } else if let reason = NameRules.reservation(ofSwiftName: draft.swiftName, as: draft.role) {
            reportReserved(draft, reason)
        }
    }

    private func checkSnapshotNames() {
        var owners: Set<String> = []
        for entity in entities where entity.hasSnapshot { owners.formUnion(entity.lineage.map(\.name)) }
        guard !owners.isEmpty else { return }
        for entity in entities where owners.contains(entity.name) || entity.lineage.contains(where: \.hasSnapshot) {
            for member in entity.members where member.swiftName == "snapshot" || member.swiftName == "Snapshot" {
                reportReserved(member, "'snapshot: true' adds a member of that name")
            }
        }
    }

    private func reportReserved(_ draft: Draft, _ reason: String) {
        log.report(
            .reservedName, "'\(draft.swiftName)' cannot be the Swift name of this \(draft.kind.rawValue): \(reason)",
            at: draft.position(of: "swiftName"),
            fix: draft.naming.swiftName == nil ? "rename it, or add a 'swiftName'" : "choose another 'swiftName'")
    }

    /// Checks that the declarations of one scope differ in the store, in Swift, and in what they were called before.
    private func checkDistinct(_ drafts: [Draft], from inherited: [Draft]) {
        var stored: [String: Draft] = [:]
        var swift: [String: Draft] = [:]
        for draft in inherited { (stored[draft.storedKey], swift[draft.swiftName]) = (draft, draft) }
        for draft in drafts {
            if let first = stored.updateValue(draft, forKey: draft.storedKey) {
                let clash: String =
                    first.name != draft.name
                    ? "differs from '\(first.path)' only in case, which SQLite ignores"
                    : first.owner == draft.owner
                        ? "is declared twice"
                        : types[first.owner ?? ""]?.kind == .mixin
                            ? "is already in the mixin '\(first.owner ?? "")'"
                            : "is already inherited from '\(first.owner ?? "")'"
                log.report(
                    .duplicateName, "'\(draft.path)' \(clash)", at: draft.position,
                    fix: "rename or remove one of the two",
                    notes: [first.note()])
            } else if let first = swift.updateValue(draft, forKey: draft.swiftName) {
                log.report(
                    .duplicateName, "'\(draft.path)' and '\(first.path)' are both '\(draft.swiftName)' in Swift",
                    at: draft.position(of: "swiftName"), fix: "give one of them another 'swiftName'",
                    notes: [first.note()])
            }
        }
        checkFormerNames(drafts)
    }
}

extension Draft {
    package var role: NameRules.Role {
        switch kind {
        case .entity: .entity
        case .attribute, .relationship: .property
        case .field: .field
        case .enumCase: .enumCase
        case .enumeration, .structure, .mixin, .external: .valueType
        }
    }

    /// Tables and columns are named without regard to case. Cases and fields are data, in which case counts.
    fileprivate var storedKey: String {
        switch role {
        case .entity, .property: name.lowercased()
        case .valueType: "." + name
        case .field, .enumCase: name
        }
    }
}
