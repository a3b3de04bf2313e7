extension Schema {
    /// The highest `format` that this release can read.
    package static let latestFormat: Int = 2

    /// The format of its JSON, and of its stores. It is 2 only if a key changes how rows are written or who may write them, since release 1.0
    /// ignores keys that it does not know, and refuses any format but 1.
    package var format: Int {
        if minVersion != nil { return 2 }
        for entity in entities {
            for attribute in entity.attributes where attribute.isSetOnUpdate || attribute.ignoring != nil { return 2 }
            for side in entity.relationships where side.deletesOrphans { return 2 }
        }
        return 1
    }

    /// The keys of the lists of declarations, in order.
    package static let sections: [String] = ["enums", "structs", "entities"]

    /// How much of a schema its JSON form holds. A key that has its default value is always left out.
    package enum Detail: Sendable {
        /// Everything, in declared order.
        case full
        /// What stores, migration files and generated code hold: sorted by name but for the cases of an ordered enum,
        /// and without docs or mixins.
        case recorded
        /// Only what bears on stored data: no former names, transient attributes, `stores` or matters of Swift alone.
        case identity
    }

    package func json(_ detail: Detail) -> JSON { SchemaEncoder(detail: detail).encode(self, formatOf: self) }

    /// `json(_:)` without the `sections`, for those who put the whole together from parts.
    package func settings(_ detail: Detail) -> JSON {
        var settings: Schema = self
        (settings.enums, settings.structs, settings.entities) = ([], [], [])
        return SchemaEncoder(detail: detail).encode(settings, formatOf: self)
    }

    /// A digest that is equal for two schemas exactly when a store made for one needs no change for the other.
    package var fingerprint: String { digest(of: json(.identity).text) }

    /// Whether the two have one fingerprint. Along a route they are mostly equal outright, which is quicker to tell.
    func isStored(like other: Schema) -> Bool { self == other || fingerprint == other.fingerprint }
}

/// The 128-bit FNV-1a hash of the text's UTF-8, in hexadecimal.
package func digest(of text: String) -> String {
    var high: UInt64 = 0x6C62_272E_07BB_0142
    var low: UInt64 = 0x62B8_2175_6295_C58D
    _ = text.containsByte { byte in
        // The prime is 2^88 + 0x13B.
        low ^= UInt64(byte)
        let product: (high: UInt64, low: UInt64) = low.multipliedFullWidth(by: 0x13B)
        high = high &* 0x13B &+ product.high &+ low &* 0x100_0000
        low = product.low
        return false
    }
    return [high, low].map {
        String(repeating: "0", count: min($0.leadingZeroBitCount / 4, 15)) + String($0, radix: 16)
    }
    .joined()
}

private struct SchemaEncoder {
    let detail: Schema.Detail

    func encode(_ schema: Schema, formatOf whole: Schema) -> JSON {
        JSON([
            // An identity is only ever hashed. Generated code holds it in parts, which git merges, so no part may depend on another.
            "formatVersion": .integer(detail == .identity ? 1 : whole.format),
            "schema": .string(schema.name),
            "version": schema.version.map(JSON.integer),
            "minVersion": schema.minVersion.map(JSON.integer),
            "stores": detail == .identity || schema.stores == [.sqlite] ? nil : .strings(schema.stores.map(\.rawValue)),
            "access": detail == .identity || schema.access == .internal ? nil : .string(schema.access.rawValue),
            "imports": detail == .identity ? nil : list(schema.imports.alphabetical().map(JSON.string)),
            "externalTypes": list(schema.externalTypes.alphabetical().map(JSON.string)),
            "enums": list(schema.enums, encode),
            "structs": list(schema.structs) {
                JSON(["customInit": flag($0.hasCustomInit && detail == .full), "fields": list($0.fields, encode)])
            },
            "mixins": detail == .full ? list(schema.mixins, encode) : nil,
            "entities": list(schema.entities, encode),
        ])
    }

    private func encode(_ type: EnumType) -> JSON {
        JSON([
            "ordered": flag(type.isOrdered), "cases": list(type.cases, isOrdered: type.isOrdered) { _ in .object([]) },
        ])
    }

    private func encode(_ entity: Entity) -> JSON {
        JSON([
            "inherits": entity.parent.map(JSON.string),
            "uses": detail == .full ? list(entity.mixins.map(JSON.string)) : nil,
            "abstract": flag(entity.isAbstract),
            "snapshot": flag(entity.hasSnapshot && detail != .identity),
            "customInit": flag(entity.hasCustomInit && detail == .full),
            "attributes": list(entity.attributes.filter { detail != .identity || !$0.isTransient }, encode),
            "relationships": list(entity.relationships, encode),
            "unique": groups(entity.uniques),
            "indexes": groups(entity.indexes.map { $0.map(\.spelling) }),
        ])
    }

    private func encode(_ attribute: Attribute) -> JSON {
        var constant: JSON?
        if case .constant(let value) = attribute.defaultValue { constant = value }
        return JSON([
            "type": .string(attribute.type.spelling),
            "default": constant,
            "generated": attribute.defaultValue == .now
                ? .string("now") : attribute.defaultValue == .random ? .string("random") : nil,
            "min": attribute.bounds.min.map(JSON.number),
            "max": attribute.bounds.max.map(JSON.number),
            "minLength": attribute.bounds.minLength.map(JSON.integer),
            "maxLength": attribute.bounds.maxLength.map(JSON.integer),
            "transient": flag(attribute.isTransient),
            "onUpdate": attribute.isSetOnUpdate ? .string("now") : nil,
            "ignoring": attribute.ignoring.map { .strings($0.words) },
        ])
    }

    private func encode(_ relationship: Relationship) -> JSON {
        var sortKeys: [SortKey] = []
        if case .sorted(let keys) = relationship.order { sortKeys = keys }
        return JSON([
            "destination": .string(relationship.destination),
            "cardinality": .string(relationship.isToMany ? "many" : relationship.isRequired ? "one" : "optional"),
            "inverse": relationship.inverse.map(JSON.string),
            "deleteRule": .string(relationship.deleteRule.rawValue),
            "deleteOrphans": flag(relationship.deletesOrphans),
            "ordered": flag(relationship.order == .manual),
            "orderBy": list(sortKeys.map { .string($0.spelling) }),
            "minCount": relationship.minCount > 0 ? .integer(relationship.minCount) : nil,
            "maxCount": relationship.maxCount.map(JSON.integer),
        ])
    }

    private func list<Item: Declaration>(_ items: [Item], isOrdered: Bool = false, _ body: (Item) -> JSON) -> JSON? {
        list(
            (detail == .full || isOrdered ? items : items.sortedByName()).map {
                .object(members($0.naming) + (body($0).members ?? []))
            })
    }

    private func members(_ naming: Naming) -> [JSON.Member] {
        var members: [JSON.Member] = [JSON.Member("name", .string(naming.name))]
        if detail == .identity { return members }
        if let name = naming.swiftName { members.append(JSON.Member("swiftName", .string(name))) }
        if detail == .full, let doc = naming.doc { members.append(JSON.Member("doc", .string(doc))) }
        if !naming.renamedFrom.isEmpty { members.append(JSON.Member("renamedFrom", .strings(naming.renamedFrom))) }
        return members
    }

    private func groups(_ groups: [[String]]) -> JSON? {
        list(
            sortedOffsets(below: groups.count) { groups[$0].lexicographicallyPrecedes(groups[$1]) }.map {
                .strings(groups[$0])
            })
    }

    private func list(_ elements: [JSON]) -> JSON? { elements.isEmpty ? nil : .array(elements) }
    private func flag(_ isSet: Bool) -> JSON? { isSet ? .bool(true) : nil }
}
