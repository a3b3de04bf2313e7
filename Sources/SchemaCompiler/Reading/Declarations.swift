import SchemaIR

// Types are declared before any member is read, so that neither the order of keys nor that of files matters.
extension SchemaDraft {
    func readSettings() {
        access = agreedSetting("access") { $0.choice("access") }
        version = agreedSetting("version") { $0.integer("version") }
        minVersion = agreedSetting("minVersion") { $0.integer("minVersion") }
        stores = agreedSetting("stores", read: readStores)
        imports = documents.flatMap { $0.scalars("imports") }
        silenced = documents.flatMap { $0.silencedRules(log: log) }
    }

    private func readStores(in document: YAMLMapping) -> [StoreKind]? {
        guard let node = document["stores"] else { return nil }
        if node.items.isEmpty {
            log.report(
                .invalidValue, "'stores' names no store", at: node.position,
                fix: "write 'stores: [sqlite, postgres]', or remove it")
        }
        let named: [StoreKind] = node.items.compactMap { $0.choice(for: "an item of 'stores'", log: log) }
        return named.isEmpty ? nil : StoreKind.allCases.filter(named.contains)
    }

    private func agreedSetting<Value: Equatable>(_ key: String, read: (YAMLMapping) -> Value?) -> Value? {
        var first: (value: Value, node: YAMLNode)?
        for document in documents {
            guard let value = read(document), let node = document[key] else { continue }
            if let first, first.value != value {
                log.report(
                    .conflictingSetting, "the files of schema '\(name)' disagree on '\(key)'", at: node.position,
                    fix: "set '\(key)' in one file only",
                    notes: [Diagnostic.Note("it is \(first.node.summary) here", at: first.node.position)])
            }
            first = first ?? (value, node)
        }
        return first?.value
    }

    func declareTypes() {
        for document in documents {
            for node in document.scalars("externalTypes") where types[node.text]?.kind != .external {
                let entry: YAMLEntry = YAMLEntry(name: node.text, position: node.position, value: node)
                declare(TypeDraft(.external, entry, keys: YAMLMapping(entries: [], log: log), log: log))
            }
            for entry in document.members("enums") {
                let keys: YAMLMapping = keys(of: entry, .enumeration, Vocabulary.enumeration, shortFor: "cases")
                declare(EnumDraft(.enumeration, entry, keys: keys, log: log))
            }
            for entry in document.members("structs") {
                let isLong: Bool = entry.value.entries.contains { $0.name == "fields" && $0.value.kind == .mapping }
                let keys: YAMLMapping =
                    isLong ? keys(of: entry, .structure, Vocabulary.structure) : shortForm(entry, for: "fields")
                declare(StructDraft(.structure, entry, keys: keys, log: log))
            }
            for entry in document.members("mixins") {
                declare(MixinDraft(.mixin, entry, keys: keys(of: entry, .mixin, Vocabulary.mixin), log: log))
            }
            for entry in document.members("entities") {
                declare(EntityDraft(.entity, entry, keys: keys(of: entry, .entity, Vocabulary.entity), log: log))
            }
        }
        declared.sort { $0.position < $1.position }
        structs = declared.compactMap { $0 as? StructDraft }
        mixins = declared.compactMap { $0 as? MixinDraft }
        entities = declared.compactMap { $0 as? EntityDraft }
    }

    private func declare(_ type: TypeDraft) {
        guard let first = types[type.name] else {
            types[type.name] = type
            return declared.append(type)
        }
        let isLater: Bool = first.position < type.position
        log.report(
            .duplicateName, "'\(type.name)' is declared twice in schema '\(name)'",
            at: (isLater ? type : first).position, fix: "rename or remove one of the two",
            notes: [(isLater ? first : type).note("is first declared here")])
    }

    func readMembers() {
        for case let type as EnumDraft in declared {
            type.isOrdered = type.keys.flag("ordered")
            readCases(of: type)
        }
        for type in structs {
            type.fields = type.keys.members("fields").map { readAttribute($0, .field, of: type) }
            type.members = type.fields
            type.hasCustomInit = type.keys.flag("customInit")
            if let fields = type.keys["fields"], fields.kind == .mapping || fields.isNull { requireMembers(of: type) }
        }
        for mixin in mixins { readAttributes(of: mixin) }
        for entity in entities {
            let errors: Int = log.errorCount
            let attributes: [YAMLEntry] = entity.keys.members("attributes")
            let relationships: [YAMLEntry] = entity.keys.members("relationships")
            entity.isIncomplete = entity.keys.hasStrayContent || log.errorCount > errors
            entity.isAbstract = entity.keys.flag("abstract")
            entity.hasSnapshot = entity.keys.flag("snapshot")
            entity.hasCustomInit = entity.keys.flag("customInit")
            entity.attributes = attributes.map { readAttribute($0, .attribute, of: entity) }
            entity.relationships = relationships.map { readRelationship($0, of: entity) }
            entity.members = entity.attributes as [Draft] + entity.relationships as [Draft]
            if !relationships.isEmpty { entity.members.sort { $0.position < $1.position } }
            addMixins(to: entity)
        }
    }

    private func readCases(of type: TypeDraft) {
        guard let cases = type.keys.require("cases", of: "enum '\(type.name)'", at: type.position, example: "[a, b]")
        else { return }
        let errors: Int = log.errorCount
        for item in cases.items {
            var entries: [YAMLEntry] = item.entries
            if item.kind != .mapping, let name = item.text(for: "a case", log: log) {
                let empty: YAMLNode = YAMLNode(.scalar, at: item.position, isPlain: true)
                entries = [YAMLEntry(name: name, position: item.position, value: empty)]
            }
            type.members += entries.map {
                Draft(.enumCase, $0, keys: keys(of: $0, .enumCase, Vocabulary.enumCase), owner: type.name, log: log)
            }
        }
        if log.errorCount == errors, cases.kind != .invalid { requireMembers(of: type) }
    }

    private func requireMembers(of type: TypeDraft) {
        guard type.members.isEmpty else { return }
        let member: String = type.kind == .enumeration ? "case" : "field"
        log.report(
            .emptyType, "\(type.kind.rawValue) '\(type.name)' has no \(member)s", at: type.position,
            fix: "add a \(member), or remove the \(type.kind.rawValue)")
    }

    /// A declaration's keys. A value that is not a mapping stands for the key `shortFor`, where there is one.
    func keys(of entry: YAMLEntry, _ kind: Draft.Kind, _ known: [String], shortFor key: String? = nil) -> YAMLMapping {
        if let key, entry.value.kind != .mapping { return shortForm(entry, for: key) }
        return YAMLMapping(entry.value, for: "\(kind.rawValue) \(entry.name.quotedForMessage)", keys: known, log: log)
    }

    private func shortForm(_ entry: YAMLEntry, for key: String) -> YAMLMapping {
        YAMLMapping(entries: [YAMLEntry(name: key, position: entry.position, value: entry.value)], log: log)
    }
}
