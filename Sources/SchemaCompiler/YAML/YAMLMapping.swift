import SchemaIR

/// A mapping with a fixed set of keys, whose values are read by type.
package struct YAMLMapping {
    package private(set) var entries: [YAMLEntry]
    /// Whether something in it could not be understood, so that a key that seems to be missing may not be.
    package private(set) var hasStrayContent: Bool = false
    private let log: DiagnosticLog

    init(entries: [YAMLEntry], log: DiagnosticLog) {
        self.entries = entries
        self.log = log
    }

    /// Reports unknown keys. A misspelt one is then read as the key that it meant, so that it causes no more errors.
    package init(
        _ node: YAMLNode, for subject: @autoclosure () -> String, keys: [String], ignoringPrefix prefix: String? = nil,
        log: DiagnosticLog
    ) {
        self.init(entries: node.entries(for: subject(), log: log), log: log)
        hasStrayContent = node.kind != .mapping && !node.isNull
        var index: Int = 0
        while index < entries.count {
            defer { index += 1 }
            let entry: YAMLEntry = entries[index]
            if keys.contains(entry.name) { continue }
            if let prefix, entry.name.hasPrefix(prefix) { continue }
            let synonym: String? = Vocabulary.keySynonyms[entry.name]?.first(where: keys.contains)
            let certain: String? = YAMLMapping.certainAdvice(for: entry, keys: keys)
            let meant: String? = certain != nil ? nil : synonym ?? log.nearest(to: entry.name, among: keys)
            log.report(
                .unknownKey, "unknown key \(entry.name.quotedForMessage) in \(subject())", at: entry.position,
                fix: certain ?? meant.map { "did you mean '\($0)'?" } ?? YAMLMapping.advice(for: entry, keys: keys))
            if let meant, self[meant] == nil { entries[index].name = meant } else { hasStrayContent = true }
        }
    }

    /// Advice for a key whose fault is plain, however much it looks like another key.
    private static func certainAdvice(for entry: YAMLEntry, keys: [String]) -> String? {
        if entry.value.isEmpty, entry.name.utf8.contains(UInt8(ascii: ":")) { return "put a space after the colon" }
        if entry.name == "onUpdate", keys == Vocabulary.field {
            return "a save sets no field of a struct; remove it, or make the date an attribute of the entity"
        }
        if entry.name == "ignoring", keys == Vocabulary.field {
            return "a field of a struct has no index or constraint; remove it, and pass 'ignoring:' in the query"
        }
        let isBuiltIn: Bool = ScalarType(rawValue: String(entry.value.text.prefix { $0 != "?" })) != nil
        return isBuiltIn && (keys == Vocabulary.entity || keys == Vocabulary.mixin) ? "move it under 'attributes'" : nil
    }

    private static func advice(for entry: YAMLEntry, keys: [String]) -> String {
        if entry.name == "optional" || entry.name == "required" || entry.name == "nullable" {
            return "remove it: a type that ends in '?' is optional, and any other is required"
        }
        if entry.name == "relationships", keys == Vocabulary.mixin {
            return
                "a mixin holds only attributes; declare relationships in each entity, or in a parent that they inherit"
        }
        let known: String = "the keys here are \(Spelling.list(keys, joinedBy: "and"))"
        if entry.value.isEmpty { return "if this belongs to the value before it, quote that value; \(known)" }
        return keys == Vocabulary.entity
            ? "if it is a property, move it under 'attributes' or 'relationships'; \(known)" : known
    }

    package func entry(_ key: String) -> YAMLEntry? {
        // A plain loop, because this is the hottest code in the unoptimised tool that a debug build runs.
        var index: Int = 0
        let count: Int = entries.count
        while index < count {
            if entries[index].name == key { return entries[index] }
            index += 1
        }
        return nil
    }

    package subscript(key: String) -> YAMLNode? { entry(key)?.value }

    package func text(_ key: String) -> String? { self[key]?.text(for: "'\(key)'", log: log) }
    package func flag(_ key: String) -> Bool { self[key]?.flag(for: "'\(key)'", log: log) ?? false }

    package func integer(_ key: String, atLeast least: Int = 0) -> Int? {
        self[key]?.integer(for: "'\(key)'", atLeast: least, log: log)
    }

    package func choice<Choice: CaseIterable & RawRepresentable<String>>(_ key: String) -> Choice? {
        self[key]?.choice(for: "'\(key)'", log: log)
    }

    /// The scalars of a list, or one bare scalar.
    package func scalars(_ key: String) -> [YAMLNode] {
        self[key]?.items.filter { $0.text(for: "an item of '\(key)'", log: log) != nil } ?? []
    }

    /// The entries of a mapping whose keys are names that the author chose.
    package func members(_ key: String) -> [YAMLEntry] { self[key]?.entries(for: "'\(key)'", log: log) ?? [] }

    /// The value of a key that must be there. `example` is a value to show in the fix.
    package func require(
        _ key: String, of subject: @autoclosure () -> String, at position: SourcePosition, example: String
    ) -> YAMLNode? {
        if let node = self[key] { return node }
        if !hasStrayContent {
            log.report(
                .missingKey, "\(subject()) has no '\(key)'", at: position, fix: "add one, as in '\(key): \(example)'")
        }
        return nil
    }
}
