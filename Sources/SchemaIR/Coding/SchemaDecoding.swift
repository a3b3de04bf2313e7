extension Schema {
    /// Reads what `json(_:)` wrote. Stores and migration files can be edited by hand, so this checks that names
    /// resolve and that inheritance has no cycle, which the code that walks a schema relies on.
    ///
    /// A bare name in place of a declaration stands for the one that `base` has.
    package init(json: JSON, over base: Schema? = nil) throws(MalformedJSON) {
        let format: Int = try json.optionalInteger("formatVersion") ?? 0
        guard format >= 1, format <= Schema.latestFormat else {
            throw MalformedJSON("schema format \(format) is not a supported format, 1 to \(Schema.latestFormat)")
        }
        var names: [String: ValueType] = [:]
        for name in try json.texts("externalTypes") { names[name] = .external(name) }
        var types: JSON = json
        if let base, !base.enums.isEmpty || !base.structs.isEmpty {
            types = json.expanded(over: Schema(name: "", enums: base.enums, structs: base.structs))
        }
        for name in try types.list("enums", Naming.init).map(\.name) { names[name] = .enumeration(name) }
        for name in try types.list("structs", Naming.init).map(\.name) { names[name] = .structure(name) }
        let decoder: SchemaDecoder = SchemaDecoder(names: names, kept: base?.entities.byName() ?? [:])
        self.init(
            name: try json.text("schema"),
            access: json["access"] == nil ? .internal : try json.choice("access"),
            version: try json.optionalInteger("version"),
            imports: try json.texts("imports"),
            externalTypes: try json.texts("externalTypes"),
            enums: try types.list("enums", decoder.enumType),
            structs: try types.list("structs", decoder.structType),
            entities: try json.list("entities", decoder.entity), mixins: try json.list("mixins", decoder.entity))
        minVersion = try json.optionalInteger("minVersion")
        let kinds: [StoreKind] = try json.texts("stores").compactMap(StoreKind.init)
        if !kinds.isEmpty { stores = kinds }
        try checkReferences()
    }

    private func checkReferences() throws(MalformedJSON) {
        let index: SchemaIndex = SchemaIndex(self)
        for entity in entities {
            var ancestor: Entity = entity
            var steps: Int = 0
            while let name = ancestor.parent {
                guard let parent = index.entities[name], steps < entities.count else {
                    throw MalformedJSON("\(entity.name) has no root entity")
                }
                ancestor = parent
                steps += 1
            }
            for side in entity.relationships {
                let inverse: Relationship? = index.inverse(of: side)?.property
                guard index.entities[side.destination] != nil,
                    side.inverse == nil || (inverse?.inverse == side.name && inverse?.destination == entity.name)
                else { throw MalformedJSON("\(entity.name).\(side.name) does not resolve") }
            }
        }
    }
}

extension Migration {
    /// Reads what generated code holds, where a migration starts from the end of one of those `earlier`.
    package init(json: JSON, after earlier: [Migration]) throws(MalformedJSON) {
        let after: String? = json["after"]?.string
        let base: Schema? = after == nil ? nil : earlier.last { $0.name == after && $0.retired.isEmpty }?.to
        let from: Schema = try Schema(json: json["from"] ?? .null, over: base)
        self.init(
            name: try json.text("name"), from: from,
            to: try Schema(json: json["to"] ?? .null, over: from), allowed: try json.texts("allow"),
            values: try json.textsByKey("set"),
            repairs: try json.texts("repair"), ifUnsure: json["ifUnsure"]?.string.flatMap(UnsurePolicy.init))
        format = try json.optionalInteger("format") ?? 1
        cascades = try json.texts("cascade")
        postgres = PostgresSQL(
            values: try json.textsByKey("postgresSet"), repairs: try json.textsByKey("postgresRepair"))
    }
}

extension Naming {
    fileprivate init(json: JSON) throws(MalformedJSON) {
        self.init(
            try json.text("name"), swiftName: json["swiftName"]?.string, doc: json["doc"]?.string,
            renamedFrom: try json.texts("renamedFrom"))
    }
}

private struct SchemaDecoder {
    let names: [String: ValueType]
    let kept: [String: Entity]

    func enumType(_ json: JSON) throws(MalformedJSON) -> EnumType {
        EnumType(
            try Naming(json: json), cases: try json.list("cases", Naming.init).map(EnumType.Case.init),
            isOrdered: json["ordered"] == .bool(true))
    }

    func structType(_ json: JSON) throws(MalformedJSON) -> StructType {
        StructType(
            try Naming(json: json), fields: try json.list("fields", attribute),
            hasCustomInit: json["customInit"] == .bool(true))
    }

    func entity(_ json: JSON) throws(MalformedJSON) -> Entity {
        if let name = json.string, let known = kept[name] {
            // The name of one of its types may now mean another kind of type, or none.
            let isValid: Bool = known.attributes.allSatisfy {
                $0.type.leaf.scalar != nil || names[$0.type.leaf.spelling] == $0.type.leaf
            }
            if isValid { return known }
            return try entity(Schema(name: "", entities: [known]).json(.full)["entities"]?.elements?.first ?? .null)
        }
        return Entity(
            try Naming(json: json), parent: json["inherits"]?.string, isAbstract: json["abstract"] == .bool(true),
            hasSnapshot: json["snapshot"] == .bool(true), hasCustomInit: json["customInit"] == .bool(true),
            attributes: try json.list("attributes", attribute),
            relationships: try json.list("relationships", relationship),
            uniques: try json.list("unique", JSON.texts),
            indexes: try json.list("indexes", JSON.texts).map { $0.map(SortKey.init(spelling:)) },
            mixins: try json.texts("uses"))
    }

    private func attribute(_ json: JSON) throws(MalformedJSON) -> Attribute {
        let generated: DefaultValue? = json["generated"].map { $0 == .string("now") ? .now : .random }
        return Attribute(
            try Naming(json: json), type: try type(Substring(json.text("type")), depth: 0),
            defaultValue: json["default"].map(DefaultValue.constant) ?? generated,
            bounds: Bounds(
                min: json["min"]?.number, max: json["max"]?.number, minLength: try json.optionalInteger("minLength"),
                maxLength: try json.optionalInteger("maxLength")),
            isTransient: json["transient"] == .bool(true), isSetOnUpdate: json["onUpdate"] == .string("now"),
            ignoring: json["ignoring"] == nil ? nil : TextFolding(words: try json.texts("ignoring")))
    }

    private func type(_ text: Substring, depth: Int) throws(MalformedJSON) -> ValueType {
        if let scalar = ScalarType(rawValue: String(text)) { return .scalar(scalar) }
        if let named = names[String(text)] { return named }
        guard depth < 128, text.hasSuffix("?") || text.hasPrefix("[") && text.hasSuffix("]") else {
            throw MalformedJSON("unknown type '\(text)'")
        }
        if text.hasSuffix("?") { return .optional(try type(text.dropLast(), depth: depth + 1)) }
        let prefix: String = "[String: "
        if text.hasPrefix(prefix) {
            return .dictionary(try type(text.dropFirst(prefix.count).dropLast(), depth: depth + 1))
        }
        return .array(try type(text.dropFirst().dropLast(), depth: depth + 1))
    }

    private func relationship(_ json: JSON) throws(MalformedJSON) -> Relationship {
        let cardinality: Cardinality
        switch try json.text("cardinality") {
        case "one": cardinality = .one
        case "optional": cardinality = .optional
        case "many":
            let keys: [SortKey] = try json.texts("orderBy").map(SortKey.init(spelling:))
            cardinality = .many(
                order: json["ordered"] == .bool(true) ? .manual : keys.isEmpty ? .arrival : .sorted(keys),
                minCount: try json.optionalInteger("minCount") ?? 0, maxCount: try json.optionalInteger("maxCount"))
        case let other: throw MalformedJSON("unknown cardinality '\(other)'")
        }
        return Relationship(
            try Naming(json: json), destination: try json.text("destination"), cardinality: cardinality,
            inverse: json["inverse"]?.string, deleteRule: try json.choice("deleteRule"),
            deletesOrphans: json["deleteOrphans"] == .bool(true))
    }
}

extension JSON {
    /// Puts a schema's declarations in the places of their names.
    fileprivate func expanded(over base: Schema) -> JSON {
        let source: JSON = base.json(.full)
        var result: [Member] = members ?? []
        for (offset, member) in result.enumerated() where Schema.sections.contains(member.key) {
            guard let elements = member.value.elements else { continue }
            var known: [String: JSON] = [:]
            for element in source[member.key]?.elements ?? [] { known[element["name"]?.string ?? ""] = element }
            result[offset].value = .array(elements.map { $0.string.flatMap { known[$0] } ?? $0 })
        }
        return .object(result)
    }

    fileprivate func text(_ key: String) throws(MalformedJSON) -> String {
        guard let text = self[key]?.string else { throw MalformedJSON("'\(key)' must be text") }
        return text
    }

    fileprivate func choice<Choice: RawRepresentable<String>>(_ key: String) throws(MalformedJSON) -> Choice {
        guard let choice = Choice(rawValue: try text(key)) else { throw MalformedJSON("unknown value for '\(key)'") }
        return choice
    }

    fileprivate func optionalInteger(_ key: String) throws(MalformedJSON) -> Int? {
        guard let value = self[key] else { return nil }
        guard let integer = value.number.flatMap({ Int($0) }) else {
            throw MalformedJSON("'\(key)' must be an integer")
        }
        return integer
    }

    fileprivate func list<Item>(_ key: String, _ read: (JSON) throws(MalformedJSON) -> Item) throws(MalformedJSON)
        -> [Item]
    {
        guard let value = self[key] else { return [] }
        guard let elements = value.elements else { throw MalformedJSON("'\(key)' must be a list") }
        return try elements.map(read)
    }

    fileprivate func texts(_ key: String) throws(MalformedJSON) -> [String] { try JSON.texts(self[key] ?? .array([])) }

    fileprivate func textsByKey(_ key: String) throws(MalformedJSON) -> [String: String] {
        let object: JSON = self[key] ?? .null
        var texts: [String: String] = [:]
        for member in object.members ?? [] { texts[member.key] = try object.text(member.key) }
        return texts
    }

    fileprivate static func texts(_ list: JSON) throws(MalformedJSON) -> [String] {
        let texts: [String] = list.elements?.compactMap(\.string) ?? []
        guard texts.count == list.elements?.count else { throw MalformedJSON("expected a list of text") }
        return texts
    }
}
