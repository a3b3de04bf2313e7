import SchemaIR

/// Finishes an enum or a struct that a `set` gives. An expression over the old row passes on much of the old value,
/// so the renames, removals and defaults of the same step still have to be applied to it.
package struct ValueCompletion {
    private let matching: SchemaMatching
    private let path: PropertyPath
    private let type: ValueType
    /// Under the new names of the enums and structs, what became of their cases and fields.
    private var names: [ValueType: NameMap] = [:]
    /// By struct, the fields that the store has and the migration never knew. The expression cannot mean to clear them.
    private var extras: [String: Set<String>] = [:]

    /// Whether `complete` needs the value that is replaced.
    package var keepsFields: Bool { !extras.isEmpty }

    package init(of attribute: Owned<Attribute>, in step: MigrationStep) {
        matching = step.diff.matching
        path = attribute.path
        type = attribute.property.type
        for (name, former) in matching.enums.oldNames { names[.enumeration(name)] = matching.cases(of: former) }
        for (name, former) in matching.structs.oldNames {
            names[.structure(name)] = matching.fieldNames(of: former)
        }
        let inside: Set<ValueType> = matching.new.namedTypes(within: type)
        for recorded in step.migration?.to.structs ?? [] where inside.contains(.structure(recorded.name)) {
            let fields: [Attribute] = matching.new.structs[recorded.name]?.fields ?? []
            let unknown: Set<String> = Set(fields.map(\.name)).subtracting(recorded.fields.map(\.name))
            if !unknown.isEmpty { extras[recorded.name] = unknown }
        }
    }

    /// Throws where a part of the value would be missingField or mistaken. What is not of the type is left to the checks.
    /// `former` is the stored value, in the new names.
    package func complete(_ value: SQLValue, replacing former: SQLValue) throws -> SQLValue {
        guard let text = value.text else { return value }
        guard type.isStructured else { return .text(try newName(of: text, in: type.unwrapped)) }
        guard let json = try? JSON(parsing: text) else { return value }
        return .text(try complete(json, as: type, replacing: former.text.flatMap { try? JSON(parsing: $0) }).text)
    }

    private func newName(of name: String, in type: ValueType) throws -> String {
        guard let map = names[type], let renamed = map.newNames[name], renamed != name else { return name }
        let isReused: Bool =
            switch type {
            case .enumeration(let owner): matching.new.enums[owner]?.cases.contains { $0.name == name } == true
            case .structure(let owner): matching.new.structs[owner]?.fields.contains { $0.name == name } == true
            default: false
            }
        guard isReused else { return renamed }
        throw StoreError(
            .sqlite,
            "\(path) is set to a value with '\(name)', which may be the new \(type.spelling).\(name) or the one that "
                + "is now '\(renamed)', so the rename needs a migration of its own")
    }

    private func complete(_ json: JSON, as type: ValueType, replacing former: JSON?) throws -> JSON {
        switch (json, type.unwrapped) {
        case (.string(let name), .enumeration): return .string(try newName(of: name, in: type.unwrapped))
        case (.array(let elements), .array(let element)):
            let result: JSON = .array(try elements.map { try complete($0, as: element, replacing: nil) })
            // Elements may have moved, so none can be given the fields of an old one.
            guard !elements.isEmpty, let missingField = former.flatMap({ extraField(in: $0, as: type) }),
                extraField(in: result, as: type) == nil
            else { return result }
            throw StoreError(
                .sqlite,
                "\(path) is set to elements without \(missingField), which this store has; edit them with json_set")
        case (.object(let members), .dictionary(let value)):
            return .object(
                try members.map { JSON.Member($0.key, try complete($0.value, as: value, replacing: former?[$0.key])) }
                    .sorted(on: \.key))
        case (.object(let members), .structure(let name)):
            return try complete(members, ofStruct: name, replacing: former)
        default: return json
        }
    }

    /// The first of `extras` that has a value.
    private func extraField(in json: JSON, as type: ValueType) -> String? {
        switch type.unwrapped {
        case .array(let inner), .dictionary(let inner):
            (json.elements ?? json.members?.map(\.value) ?? []).lazy.compactMap { extraField(in: $0, as: inner) }.first
        case .structure(let name):
            matching.new.structs[name]?.fields.lazy.compactMap { field in
                json[field.name].flatMap {
                    extras[name]?.contains(field.name) == true
                        ? "\(name).\(field.name)" : extraField(in: $0, as: field.type)
                }
            }.first
        default: nil
        }
    }

    private func complete(_ members: [JSON.Member], ofStruct name: String, replacing former: JSON?) throws -> JSON {
        let fields: [Attribute] = matching.new.structs[name]?.fields ?? []
        let formers: [Attribute] = matching.structs.oldNames[name].flatMap { matching.old.structs[$0]?.fields } ?? []
        var given: [String: JSON] = [:]
        for member in members {
            guard (fields + formers).contains(where: { $0.name == member.key }) else {
                throw StoreError(.sqlite, "\(path) is set to a value with the key '\(member.key)', which \(name) lacks")
            }
            let key: String = try newName(of: member.key, in: .structure(name))
            if key == member.key || given[key] == nil { given[key] = member.value }
        }
        let completed: [JSON.Member] = try fields.map { field in
            let origin: Attribute? = formers.first { $0.name == names[.structure(name)]?.oldNames[field.name] }
            let value: JSON? = try given[field.name].map {
                try complete($0, as: field.type, replacing: former?[field.name])
            }
            if value == nil, extras[name]?.contains(field.name) == true {
                return JSON.Member(field.name, former.map { $0[field.name] ?? .null } ?? field.initialValue)
            }
            return JSON.Member(
                field.name, value ?? (origin.map(field.replacesNil) ?? true ? field.initialValue : .null))
        }
        return .object(completed.filter { $0.value != .null }.sorted(on: \.key))
    }
}
