import SchemaIR

extension SchemaDraft {
    func readAttribute(_ entry: YAMLEntry, _ kind: Draft.Kind, of owner: TypeDraft) -> AttributeDraft {
        let known: [String] = kind == .field ? Vocabulary.field : Vocabulary.attribute
        let keys: YAMLMapping = keys(of: entry, kind, known, shortFor: "type")
        let attribute: AttributeDraft = AttributeDraft(kind, entry, keys: keys, owner: owner.name, log: log)
        if let node = keys.require("type", of: "'\(attribute.path)'", at: entry.position, example: "String"),
            let syntax = TypeSyntax(node, log: log), let leaf = resolve(syntax, for: attribute)
        {
            attribute.type = syntax.wrapping(leaf)
        }
        guard entry.value.kind == .mapping else { return attribute }
        attribute.isTransient = kind == .attribute && keys.flag("transient")
        readBounds(of: attribute)
        guard kind == .attribute else { return attribute }
        readOnUpdate(of: attribute)
        readIgnoring(of: attribute)
        return attribute
    }

    private func resolve(_ syntax: TypeSyntax, for attribute: AttributeDraft) -> ValueType? {
        if let scalar = ScalarType(rawValue: syntax.name) { return .scalar(scalar) }
        guard let type = types[syntax.name] else {
            if !unreadWords.contains(syntax.name) {
                log.report(
                    .unknownType, "unknown type \(syntax.name.quotedForMessage)", at: syntax.node.position,
                    fix: advice(onUnknownType: syntax.name, for: attribute))
            }
            return nil
        }
        refer(to: type, in: syntax.node)
        switch type.kind {
        case .enumeration: return .enumeration(type.name)
        case .structure: return .structure(type.name)
        case .external: return .external(type.name)
        case .mixin:
            log.report(
                .invalidType, "'\(type.name)' is a mixin, so '\(attribute.path)' cannot hold it as a value",
                at: syntax.node.position,
                fix: "write 'uses: [\(type.name)]' in an entity, or declare it under 'structs'",
                notes: [type.note()])
            return nil
        default:
            log.report(
                .invalidType, "'\(type.name)' is an entity, so '\(attribute.path)' cannot hold it as a value",
                at: syntax.node.position,
                fix: attribute.kind == .field
                    ? "make '\(attribute.owner ?? "")' an entity with a relationship"
                    : "move '\(attribute.name)' under 'relationships'", notes: [type.note()])
            return nil
        }
    }

    private func advice(onUnknownType name: String, for attribute: AttributeDraft) -> String {
        if attribute.kind == .field, Vocabulary.structure.contains(attribute.name) {
            return "to give the struct a '\(attribute.name)', move its fields under 'fields'"
        }
        if name.utf8.contains(UInt8(ascii: "<")) { return "write Name?, [Name] or [String: Name]" }
        if let synonym = Vocabulary.typeSynonyms[name.lowercased()] { return "did you mean '\(synonym)'?" }
        return log.suggestion(
            for: name,
            among: ScalarType.allCases.map(\.rawValue) + declared.filter { !($0 is AttributeHolder) }.map(\.name),
            otherwise: "use a built-in type, or declare it under 'enums', 'structs' or 'externalTypes'")
    }

    private func readBounds(of attribute: AttributeDraft) {
        guard let type = attribute.type else { return }
        attribute.bounds = Bounds(
            min: limit("min", of: attribute, type), max: limit("max", of: attribute, type),
            minLength: length("minLength", of: attribute, type), maxLength: length("maxLength", of: attribute, type))
        let bounds: Bounds = attribute.bounds
        if let min = bounds.min.flatMap({ DecimalText($0) }), let max = bounds.max.flatMap({ DecimalText($0) }),
            min > max
        {
            reportCrossed("min", "max", of: attribute)
            attribute.bounds = Bounds()
        }
        if let min = bounds.minLength, let max = bounds.maxLength, min > max {
            reportCrossed("minLength", "maxLength", of: attribute)
            attribute.bounds = Bounds()
        }
    }

    func reportCrossed(_ lower: String, _ upper: String, of property: Draft) {
        log.report(
            .invalidBounds, "'\(lower)' of '\(property.path)' is above its '\(upper)', so nothing could be saved",
            at: property.position(of: lower), fix: "swap or correct the two",
            notes: [Diagnostic.Note("'\(upper)' is here", at: property.position(of: upper))])
    }

    private func limit(_ key: String, of attribute: AttributeDraft, _ type: ValueType) -> String? {
        guard let node = attribute.keys[key], node.text(for: "'\(key)'", log: log) != nil else { return nil }
        guard let scalar = type.scalar, scalar.isNumber || scalar == .date else {
            reportMisplaced(key, of: attribute, type, instead: type.hasLength ? key + "Length" : nil)
            return nil
        }
        do {
            return try ScalarLiteral.json(of: node, as: scalar).number
        } catch {
            log.report(
                .invalidBounds, "'\(key)' of '\(attribute.path)': \(error.message)", at: node.position, fix: error.fix)
            return nil
        }
    }

    private func length(_ key: String, of attribute: AttributeDraft, _ type: ValueType) -> Int? {
        guard attribute.keys[key] != nil else { return nil }
        if type.hasLength { return attribute.keys.integer(key) }
        reportMisplaced(key, of: attribute, type, instead: type.scalar?.isNumber == true ? String(key.prefix(3)) : nil)
        return nil
    }

    private func reportMisplaced(_ key: String, of attribute: AttributeDraft, _ type: ValueType, instead: String?) {
        log.report(
            .invalidBounds, "'\(key)' does not apply to \(type.unwrapped.spelling)",
            at: attribute.keys.entry(key)?.position ?? attribute.position,
            fix: instead.map { "did you mean '\($0)'?" } ?? "remove '\(key)'")
    }
}

extension ValueType {
    package var hasLength: Bool {
        switch unwrapped {
        case .scalar(.string), .scalar(.data), .array, .dictionary: true
        default: false
        }
    }
}
