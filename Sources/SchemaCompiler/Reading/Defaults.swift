import SchemaIR

extension SchemaDraft {
    func readDefaults() {
        for type in structs {
            for field in type.fields { readDefault(of: field, depth: 0) }
        }
        for case let holder as AttributeHolder in declared {
            for attribute in holder.attributes { readDefault(of: attribute, depth: 0) }
        }
    }

    fileprivate func readDefault(of attribute: AttributeDraft, depth: Int) {
        guard let entry = attribute.keys.entry("default"), attribute.defaultProgress == .unread else { return }
        let node: YAMLNode = entry.value
        attribute.defaultProgress = .failed
        guard node.checkAnchor(log: log) else { return }
        guard !node.isEmpty else {
            return log.report(
                .emptyDefault, "the default of '\(attribute.path)' is empty", at: entry.position,
                fix: "quote a value that starts with '#', write \"\" for empty text, or remove 'default'")
        }
        guard let type = attribute.type else { return }
        attribute.defaultProgress = .reading
        if node.text == "now", type.scalar == .date {
            attribute.defaultValue = .now
        } else if node.text == "random", type.scalar == .uuid {
            attribute.defaultValue = .random
        } else if !type.isStructured, node.entries.contains(where: { $0.name.lowercased().hasPrefix("gen") }) {
            attribute.defaultValue = DefaultReader(schema: self, subject: attribute).generator(node, as: type)
            if attribute.defaultValue == nil {
                attribute.defaultProgress = .failed
                return
            }
        } else if let value = DefaultReader(schema: self, subject: attribute).value(node, for: attribute, depth: depth)
        {
            attribute.defaultValue = value == .null ? nil : .constant(value)
        } else {
            attribute.defaultProgress = .failed
            return
        }
        attribute.defaultProgress = .read
    }
}

/// What `generate` takes.
package enum Generator: String, CaseIterable { case uuid }

/// Reads one default. Each method gives nil once the reason has been reported.
private struct DefaultReader {
    let schema: SchemaDraft
    let subject: AttributeDraft

    /// Reads `{ generate: uuid }`.
    func generator(_ node: YAMLNode, as type: ValueType) -> DefaultValue? {
        let keys = YAMLMapping(node, for: "a generated default", keys: Vocabulary.generator, log: schema.log)
        guard let _: Generator = keys.choice("generate") else { return nil }
        if type.scalar != .string, type.scalar != .uuid {
            _ = reject(
                node, "'generate: uuid' gives no \(type.unwrapped.spelling)",
                fix: "make the type String or UUID, or write a value")
            return nil
        }
        guard let key = brokenBound(of: subject, by: .string(UUID().uuidString)) else { return .random }
        _ = reject(
            node, "the 36 characters of a UUID break the '\(key)'", fix: "change the default or the bound",
            notes: [Diagnostic.Note("'\(key)' is here", at: subject.position(of: key))])
        return nil
    }

    func value(_ node: YAMLNode, for holder: AttributeDraft, depth: Int) -> JSON? {
        guard let type = holder.type, let value = value(node, as: type, depth: depth) else { return nil }
        guard let key = brokenBound(of: holder, by: value) else { return value }
        return reject(
            node, "\(node.summary) breaks the '\(key)' of '\(holder.path)'", fix: "change the default or the bound",
            notes: [Diagnostic.Note("'\(key)' is here", at: holder.position(of: key))])
    }

    private func value(_ node: YAMLNode, as type: ValueType, depth: Int) -> JSON? {
        guard node.kind != .invalid, node.checkAnchor(log: schema.log) else { return nil }
        switch type {
        case .optional(let wrapped):
            return node.isNull || (node.isPlain && node.text == "nil") ? .null : value(node, as: wrapped, depth: depth)
        case .scalar(let scalar):
            guard !node.isEmpty else {
                return reject(node, "a value is empty", fix: "write it, or \"\" for empty text")
            }
            do { return try ScalarLiteral.json(of: node, as: scalar) } catch {
                // These two words can only be a whole default, not a part of one.
                let word: String? = node === subject.keys["default"] ? [.date: "now", .uuid: "random"][scalar] : nil
                return reject(node, error.message, fix: error.fix + (word.map { ", or '\($0)'" } ?? ""))
            }
        case .enumeration(let name): return schema.types[name].flatMap { enumCase(node, of: $0) }
        case .structure(let name):
            return (schema.types[name] as? StructDraft).flatMap { structure(node, of: $0, depth: depth + 1) }
        case .external(let name):
            return reject(
                node, "the external type '\(name)' cannot be written in a schema",
                fix: "remove 'default', or make the type optional")
        case .array(let element):
            guard node.kind == .list else {
                return reject(node, "\(node.summary) is not a list", fix: "write [] or [a, b]")
            }
            let elements: [JSON] = node.elements.compactMap { value($0, as: element, depth: depth + 1) }
            return elements.count == node.elements.count ? .array(elements) : nil
        case .dictionary(let element):
            guard node.kind == .mapping else {
                return reject(node, "\(node.summary) is not a mapping", fix: "write {} or { key: value }")
            }
            let members: [JSON.Member] = node.entries.compactMap { entry in
                value(entry.value, as: element, depth: depth + 1).map { JSON.Member(entry.name, $0) }
            }
            return members.count == node.entries.count ? .object(members.sorted { $0.key < $1.key }) : nil
        }
    }

    private func enumCase(_ node: YAMLNode, of type: TypeDraft) -> JSON? {
        if node.kind == .scalar, let member = type.member(named: node.text) {
            schema.refer(to: member, in: node)
            return .string(member.name)
        }
        guard let first = type.members.first else { return nil }
        return reject(
            node, "\(node.summary) is not a case of '\(type.name)'",
            fix: schema.log.suggestion(
                for: node.text, among: type.members.map(\.name),
                otherwise: "write one of its cases, such as '\(first.name)'"),
            notes: [type.note()])
    }

    private func structure(_ node: YAMLNode, of type: StructDraft, depth: Int) -> JSON? {
        guard let first = type.fields.first, schema.filledValues <= Limits.filledValues else { return nil }
        guard node.kind == .mapping else {
            return reject(node, "\(node.summary) is not a mapping of fields", fix: "write { \(first.name): ... }")
        }
        let given: YAMLMapping = YAMLMapping(
            node, for: "a '\(type.name)'", keys: type.fields.map(\.name), log: schema.log)
        for entry in node.entries {
            if let field = type.member(named: entry.name) { schema.refer(to: field, byKeyOf: entry) }
        }
        guard !given.hasStrayContent else { return nil }
        let members: [JSON.Member] = type.fields.compactMap { field in
            guard let written = given[field.name] else {
                return filling(field, in: node, depth: depth).map { JSON.Member(field.name, $0) }
            }
            return value(written, for: field, depth: depth).map { JSON.Member(field.name, $0) }
        }
        guard members.count == type.fields.count else { return nil }
        return .object(members.filter { $0.value != .null }.sorted { $0.key < $1.key })
    }

    /// The value of a field that a struct's default leaves out.
    private func filling(_ field: AttributeDraft, in node: YAMLNode, depth: Int) -> JSON? {
        guard schema.filledValues <= Limits.filledValues else { return nil }
        guard depth <= Limits.nesting else { return rejectAsTooLarge(node) }
        schema.readDefault(of: field, depth: depth)
        guard let type = field.type, field.defaultProgress != .failed else { return nil }
        let fix: String = "give '\(field.name)' a value here"
        guard field.defaultProgress != .reading else {
            return reject(node, "the default of '\(field.path)' would contain itself", fix: fix)
        }
        switch field.defaultValue {
        case .constant(let value): return count(value, depth: depth) ? value : rejectAsTooLarge(node)
        case .now, .random:
            return reject(node, "'\(field.path)' has no constant default", fix: fix, notes: [field.note()])
        case nil where type.isOptional: return count(.null, depth: depth) ? .null : rejectAsTooLarge(node)
        case nil: return reject(node, "'\(field.path)' is missing", fix: fix, notes: [field.note()])
        }
    }

    /// Fields' defaults multiply as aliases do, so they have a limit too.
    private func count(_ value: JSON, depth: Int) -> Bool {
        schema.filledValues += 1 + (value.string?.utf8.count ?? 0) / 32
        guard schema.filledValues <= Limits.filledValues, depth <= Limits.nesting else { return false }
        return (value.elements ?? value.members?.map(\.value) ?? []).allSatisfy { count($0, depth: depth + 1) }
    }

    private func rejectAsTooLarge(_ node: YAMLNode) -> JSON? {
        schema.log.report(
            .limitExceeded, "the default of '\(subject.path)' is too large or too deep once its fields are filled in",
            at: node.position, fix: "nest fewer structs that have defaults")
        return nil
    }

    private func brokenBound(of holder: AttributeDraft, by value: JSON) -> String? {
        let bounds: Bounds = holder.bounds
        if bounds.isEmpty { return nil }
        if let number = value.number.flatMap({ DecimalText($0) }) {
            if let min = bounds.min.flatMap({ DecimalText($0) }), number < min { return "min" }
            if let max = bounds.max.flatMap({ DecimalText($0) }), number > max { return "max" }
        }
        let textLength: Int? = value.string.flatMap {
            holder.type?.scalar == .data ? Data(base64Encoded: $0)?.count : $0.count
        }
        guard let length = textLength ?? value.elements?.count ?? value.members?.count else { return nil }
        return length < bounds.minLength ?? 0 ? "minLength" : length > bounds.maxLength ?? .max ? "maxLength" : nil
    }

    private func reject(_ node: YAMLNode, _ problem: String, fix: String, notes: [Diagnostic.Note] = []) -> JSON? {
        schema.log.report(
            .invalidDefault, "invalid default for '\(subject.path)': \(problem)", at: node.position, fix: fix,
            notes: notes)
        return nil
    }
}
