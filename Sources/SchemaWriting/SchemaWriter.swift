import SchemaCompiler
import SchemaIR

/// What written YAML holds beyond the schema itself.
package struct YAMLAnnotations: Sendable {
    /// An entity, an enum or a struct, or one of its own members, by stored name.
    package struct Place: Hashable, Sendable {
        package let type: String
        package let member: String?

        package init(_ type: String, member: String? = nil) {
            self.type = type
            self.member = member
        }
    }

    /// Comments at the top of the file.
    package var header: [String]
    /// Comments above declarations.
    package var comments: [Place: [String]]
    /// Warnings to silence at declarations.
    package var silenced: [Place: [Rule]]

    package init(header: [String] = [], comments: [Place: [String]] = [:], silenced: [Place: [Rule]] = [:]) {
        self.header = header
        self.comments = comments
        self.silenced = silenced
    }
}

extension Schema {
    /// The schema as a person would write it, in short forms and with no key that has its default value.
    /// Compiling the text gives the schema back.
    package func yaml(_ annotations: YAMLAnnotations = YAMLAnnotations()) -> String {
        SchemaWriter(self, annotations: annotations).lines.joined(separator: "\n") + "\n"
    }
}

private struct SchemaWriter {
    typealias Place = YAMLAnnotations.Place
    typealias Pair = (key: String, value: String)

    private static let lineLength: Int = 120

    private let index: SchemaIndex
    private let annotations: YAMLAnnotations
    private(set) var lines: [String]

    init(_ schema: Schema, annotations: YAMLAnnotations) {
        index = SchemaIndex(schema)
        self.annotations = annotations
        lines = annotations.header.flatMap(YAMLText.comment) + ["schema: \(YAMLText.scalar(schema.name))"]
        if schema.access != .internal { lines.append("access: \(schema.access.rawValue)") }
        if let version = schema.version { lines.append("version: \(version)") }
        if let version = schema.minVersion { lines.append("minVersion: \(version)") }
        if schema.stores != [.sqlite] { lines.append("stores: \(names(schema.stores.map(\.rawValue)))") }
        if !schema.imports.isEmpty { lines.append("imports: \(names(schema.imports))") }
        if !schema.externalTypes.isEmpty { writeList("externalTypes", schema.externalTypes) }
        if !schema.enums.isEmpty { lines += ["", "enums:"] }
        for type in schema.enums { write(type) }
        if !schema.structs.isEmpty { lines += ["", "structs:"] }
        for type in schema.structs { write(type) }
        if !schema.mixins.isEmpty { lines += ["", "mixins:"] }
        for mixin in schema.mixins { write(mixin) }
        if !schema.entities.isEmpty { lines += ["", "entities:"] }
        for (offset, entity) in schema.entities.enumerated() {
            if offset > 0 { lines.append("") }
            write(entity)
        }
    }

    private mutating func writeList(_ key: String, _ items: [String]) {
        let line: String = "\(key): \(names(items))"
        lines +=
            line.count <= SchemaWriter.lineLength ? [line] : ["\(key):"] + items.map { "  - " + YAMLText.scalar($0) }
    }

    private mutating func write(_ type: EnumType) {
        let place: Place = Place(type.name)
        let own: [Pair] = pairs(of: type.naming, at: place) + (type.isOrdered ? [("ordered", "true")] : [])
        let list: String = names(type.cases.map(\.name))
        let isSimple: Bool =
            list.count + type.name.count < SchemaWriter.lineLength - 12
            && type.cases.allSatisfy {
                let place: Place = Place(type.name, member: $0.name)
                return pairs(of: $0.naming, at: place).isEmpty && annotations.comments[place] == nil
            }
        open(place, depth: 1, value: isSimple && own.isEmpty ? list : nil)
        write(own, depth: 2)
        if !own.isEmpty { add(isSimple ? "cases: \(list)" : "cases:", depth: 2) }
        guard !isSimple else { return }
        for member in type.cases {
            let place: Place = Place(type.name, member: member.name)
            let keys: [Pair] = pairs(of: member.naming, at: place, isInline: true)
            let depth: Int = own.isEmpty ? 2 : 3
            comment(on: place, depth: depth)
            add("- " + YAMLText.scalar(member.name) + (keys.isEmpty ? "" : ": " + YAMLText.mapping(keys)), depth: depth)
        }
    }

    private mutating func write(_ type: StructType) {
        let own: [Pair] =
            pairs(of: type.naming, at: Place(type.name)) + (type.hasCustomInit ? [("customInit", "true")] : [])
        let isLong: Bool = !own.isEmpty || type.fields.contains { $0.name == "fields" }
        open(Place(type.name), depth: 1)
        write(own, depth: 2)
        if isLong { add("fields:", depth: 2) }
        for field in type.fields { write(field, of: type.name, marks: [], depth: isLong ? 3 : 2) }
    }

    private mutating func write(_ entity: Entity) {
        var own: [Pair] = pairs(of: entity.naming, at: Place(entity.name))
        if let parent = entity.parent { own.append(("inherits", YAMLText.scalar(parent))) }
        if !entity.mixins.isEmpty { own.append(("uses", names(entity.mixins))) }
        if entity.isAbstract { own.append(("abstract", "true")) }
        if entity.hasSnapshot { own.append(("snapshot", "true")) }
        if entity.hasCustomInit { own.append(("customInit", "true")) }
        let isBare: Bool = own.isEmpty && entity.attributes.isEmpty && entity.relationships.isEmpty
        open(Place(entity.name), depth: 1, value: isBare ? "{}" : nil)
        write(own, depth: 2)
        let used: [Mixin] = index.schema.mixins.filter { entity.mixins.contains($0.name) }
        let attributes: ArraySlice<Attribute> = entity.attributes.dropFirst(used.flatMap(\.attributes).count)
        var uniques: [[String]] = entity.uniques.filter { !used.flatMap(\.uniques).contains($0) }
        var indexes: [[String]] = entity.indexes.filter { !used.flatMap(\.indexes).contains($0) }.map {
            $0.map(\.spelling)
        }
        if !attributes.isEmpty { add("attributes:", depth: 2) }
        for attribute in attributes {
            let marks: [String] =
                (uniques.contains([attribute.name]) ? ["unique"] : [])
                + (indexes.contains([attribute.name]) ? ["indexed"] : [])
            uniques.removeAll { $0 == [attribute.name] }
            indexes.removeAll { $0 == [attribute.name] }
            write(attribute, of: entity.name, marks: marks + (attribute.isTransient ? ["transient"] : []), depth: 3)
        }
        if !entity.relationships.isEmpty { add("relationships:", depth: 2) }
        for relationship in entity.relationships { write(Owned(relationship, owner: entity.name)) }
        for (key, groups) in [("unique", uniques), ("indexes", indexes)] where !groups.isEmpty {
            add("\(key): \(YAMLText.list(groups.map(sortKeys)))", depth: 2)
        }
    }

    private mutating func write(_ attribute: Attribute, of owner: String, marks: [String], depth: Int) {
        let values: ValueWriter = ValueWriter(index: index)
        let bounds: Bounds = attribute.bounds
        let keys: [(String, String?)] = [
            ("default", attribute.defaultValue.map { values.text(of: $0, as: attribute.type) }),
            ("onUpdate", attribute.isSetOnUpdate ? "now" : nil),
            ("ignoring", attribute.ignoring.map { $0.words.count == 1 ? $0.words[0] : YAMLText.list($0.words) }),
            ("min", bounds.min.map { values.text(of: .number($0), as: attribute.type) }),
            ("max", bounds.max.map { values.text(of: .number($0), as: attribute.type) }),
            ("minLength", bounds.minLength.map(String.init)), ("maxLength", bounds.maxLength.map(String.init)),
        ]
        writeProperty(
            attribute.naming, of: owner, type: ("type", attribute.type.spelling), leaf: attribute.type.leaf.spelling,
            keys: keys + marks.map { ($0, "true") }, depth: depth)
    }

    private mutating func write(_ side: Owned<Relationship>) {
        let relationship: Relationship = side.property
        var orderBy: String?
        if case .sorted(let keys) = relationship.order {
            orderBy = keys.count == 1 ? sortKey(keys[0].spelling) : sortKeys(keys.map(\.spelling))
        }
        let keys: [(String, String?)] = [
            ("inverse", inverse(of: side)),
            ("deleteRule", relationship.deleteRule == .nullify ? nil : relationship.deleteRule.rawValue),
            ("deleteOrphans", relationship.deletesOrphans ? "true" : nil),
            ("ordered", relationship.order == .manual ? "true" : nil), ("orderBy", orderBy),
            ("minCount", relationship.minCount > 0 ? String(relationship.minCount) : nil),
            ("maxCount", relationship.maxCount.map(String.init)),
        ]
        writeProperty(
            relationship.naming, of: side.owner, type: ("to", relationship.spelling), leaf: relationship.destination,
            keys: keys, depth: 3)
    }

    /// A pair is named on one side only, the to-many where there is one. `none` is written only where it is needed.
    private func inverse(of side: Owned<Relationship>) -> String? {
        guard let inverse = side.property.inverse else {
            let couldBePaired: Bool = (index.entities[side.property.destination]?.relationships ?? []).contains {
                $0.inverse == nil && $0.destination == side.owner
                    && PropertyPath(side.property.destination, $0.name) != side.path
            }
            return couldBePaired ? "none" : nil
        }
        let link: Link = index.link(of: side)
        let naming: Owned<Relationship>? = link.kind == .manyToOne ? link.second : link.first
        return link.second == nil || naming?.path == side.path ? YAMLText.scalar(inverse) : nil
    }

    private mutating func writeProperty(
        _ naming: Naming, of owner: String, type: Pair, leaf: String, keys: [(String, String?)], depth: Int
    ) {
        let place: Place = Place(owner, member: naming.name)
        let given: [Pair] = keys.compactMap { key, value in value.map { (key, $0) } }
        let inline: [Pair] = given + pairs(of: naming, at: place, isInline: true)
        // `[T]?` is not YAML, and libyaml before 0.2.5 cannot read a `?` inside brackets.
        let isPlainName: Bool = YAMLText.scalar(leaf) == leaf
        let inBrackets: String = isPlainName && !type.value.contains("?") ? type.value : YAMLText.quoted(type.value)
        let alone: String = isPlainName && !type.value.contains("[") ? type.value : inBrackets
        guard !inline.isEmpty else { return open(place, depth: depth, value: alone) }
        let oneLine: String = YAMLText.mapping([(type.key, inBrackets)] + inline)
        let isLong: Bool = depth * 2 + naming.name.count + 2 + oneLine.count > SchemaWriter.lineLength
        guard isLong || naming.doc.flatMap(SchemaWriter.block) != nil else {
            return open(place, depth: depth, value: oneLine)
        }
        open(place, depth: depth)
        write([(type.key, alone)] + given + pairs(of: naming, at: place), depth: depth + 1)
    }

    private func pairs(of naming: Naming, at place: Place, isInline: Bool = false) -> [Pair] {
        var pairs: [Pair] = []
        if let doc = naming.doc {
            pairs.append(("doc", isInline ? YAMLText.scalar(doc) : SchemaWriter.block(doc) ?? YAMLText.lineScalar(doc)))
        }
        if let name = naming.swiftName { pairs.append(("swiftName", YAMLText.scalar(name))) }
        for (key, words) in [
            ("renamedFrom", naming.renamedFrom), ("silence", annotations.silenced[place]?.map(\.id) ?? []),
        ] {
            if let first = words.first { pairs.append((key, words.count == 1 ? YAMLText.scalar(first) : names(words))) }
        }
        return pairs
    }

    /// Text of several lines as a literal block, where that reads back the same.
    private static func block(_ text: String) -> String? {
        let lines: [Substring] = text.split(separator: "\n", omittingEmptySubsequences: false)
        guard lines.count > 1, text.first?.isWhitespace == false, text.last?.isWhitespace == false,
            lines.allSatisfy({
                String($0).printable == $0 && $0.last != " "
                    && !$0.unicodeScalars.contains { $0.properties.isNoncharacterCodePoint }
            })
        else { return nil }
        return "|-\n" + text
    }

    private func names(_ names: [String]) -> String { YAMLText.list(names.map(YAMLText.scalar)) }
    private func sortKeys(_ spellings: [String]) -> String { YAMLText.list(spellings.map(sortKey)) }

    private func sortKey(_ spelling: String) -> String {
        let name: String = SortKey(spelling: spelling).property
        return YAMLText.scalar(name) == name ? spelling : YAMLText.quoted(spelling)
    }

    private mutating func open(_ place: Place, depth: Int, value: String? = nil) {
        comment(on: place, depth: depth)
        add(YAMLText.scalar(place.member ?? place.type) + ":" + (value.map { " " + $0 } ?? ""), depth: depth)
    }

    private mutating func comment(on place: Place, depth: Int) {
        for line in (annotations.comments[place] ?? []).flatMap(YAMLText.comment) { add(line, depth: depth) }
    }

    private mutating func write(_ pairs: [Pair], depth: Int) {
        for pair in pairs {
            let parts: [Substring] = pair.value.split(separator: "\n", omittingEmptySubsequences: false)
            add("\(pair.key): \(parts[0])", depth: depth)
            for part in parts.dropFirst() { add(String(part), depth: part.isEmpty ? 0 : depth + 1) }
        }
    }

    private mutating func add(_ line: String, depth: Int) { lines.append(String(repeating: "  ", count: depth) + line) }
}
