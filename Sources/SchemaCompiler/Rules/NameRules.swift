import SchemaIR

/// Which names a schema may use. Importers use it to choose names that pass.
package enum NameRules {
    /// What a name is the name of.
    package enum Role: Sendable {
        case entity, valueType, property, field, enumCase
    }

    /// Backticks rescue every other keyword.
    private static let unescapable: Set<String> = ["self", "init", "Self", "Type", "Protocol", "Any"]
    private static let modules: Set<String> = ["Swift", "Foundation", "RuntimeSupport", "Observation"]
    private static let modelMembers: Set<String> = ["persistentID", "modelContext"]

    /// Whether the text is letters, digits and underscores, and does not start with a digit.
    package static func isIdentifier(_ name: String) -> Bool {
        guard let first = name.utf8.first, first < 0x30 || first > 0x39 else { return false }
        let isPlain: Bool = !name.containsByte { byte in
            !((byte >= 0x61 && byte <= 0x7A) || (byte >= 0x41 && byte <= 0x5A) || (byte >= 0x30 && byte <= 0x39)
                || byte == 0x5F)
        }
        if isPlain { return true }
        return name.unicodeScalars.prefix(1).allSatisfy { $0 == "_" || $0.properties.isXIDStart }
            && name.unicodeScalars.allSatisfy {
                $0.properties.isXIDContinue && !$0.properties.isDefaultIgnorableCodePoint
            }
    }

    package static func isSchemaName(_ name: String) -> Bool {
        isIdentifier(name) && !name.hasPrefix("_") && name.unicodeScalars.count <= Limits.nameLength
    }

    /// Why an identifier cannot be the Swift name of such a declaration, or nil if it can.
    package static func reservation(ofSwiftName name: String, as role: Role) -> String? {
        if name.utf8.first == 0x5F { return "names that start with '_' belong to generated code" }
        if unescapable.contains(name) { return "Swift does not allow it, even in backticks" }
        switch role {
        case .entity, .valueType:
            if modules.contains(name) { return "generated code needs the module of that name" }
            return role == .valueType && ScalarType(rawValue: name) != nil ? "it is a built-in type" : nil
        case .property: return modelMembers.contains(name) ? "every model has a property of that name" : nil
        case .enumCase: return name == "RawValue" ? "every enum has a type of that name" : nil
        case .field: return nil
        }
    }

    /// Why the text cannot be the stored name of such a declaration, whatever its Swift name, or nil if it can.
    package static func problem(withStoredName name: String, as role: Role) -> String? {
        guard let first = name.utf8.first else { return "it is empty" }
        if name.utf8.count > Limits.nameLength, name.unicodeScalars.count > Limits.nameLength {
            return "it is longer than \(Limits.nameLength) characters"
        }
        if first == 0x5F { return "names that start with '_' belong to the store" }
        if first | 0x20 == 0x73, name.lowercased().hasPrefix("sqlite_") {
            return "names that start with 'sqlite_' belong to SQLite"
        }
        if role == .valueType, ScalarType(rawValue: name) != nil { return "it is a built-in type" }
        if isIdentifier(name) { return nil }
        if first == 0x2D { return "a leading '-' means descending order" }
        if first == 0x20 || name.utf8.last == 0x20 { return "it starts or ends with a space" }
        let forbidden: String = role == .entity || role == .valueType ? ".\"[]?:" : ".\""
        return name.unicodeScalars.first { $0.isControl || forbidden.unicodeScalars.contains($0) }
            .map { "it holds the character '\($0)'" }
    }
}
