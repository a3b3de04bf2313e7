import SchemaIR

extension RandomSchema {
    mutating func attribute(_ naming: Naming) -> Attribute {
        var attribute: Attribute = Attribute(naming, type: valueType(depth: 0))
        if random.chance(25) { attribute.bounds = bounds(of: attribute.type) }
        guard random.chance(60) else { return attribute }
        if attribute.type.scalar == .date || attribute.type.scalar == .uuid, random.chance(50) {
            attribute.defaultValue = attribute.type.scalar == .date ? .now : .random
        } else if let value = value(of: attribute.type.unwrapped) {
            attribute.defaultValue = .constant(value)
        }
        return attribute
    }

    private mutating func valueType(depth: Int) -> ValueType {
        let declared: [ValueType] =
            schema.enums.map { .enumeration($0.name) } + schema.structs.map { .structure($0.name) }
            + schema.externalTypes.map(ValueType.external)
        let type: ValueType
        if depth < 2, random.chance(20) {
            let inner: ValueType = valueType(depth: depth + 1)
            type = random.chance(60) ? .array(inner) : .dictionary(inner)
        } else if !declared.isEmpty, random.chance(30) {
            type = random.pick(declared)
        } else {
            type = .scalar(random.chance(20) ? .string : random.pick(ScalarType.allCases))
        }
        return random.chance(30) ? .optional(type) : type
    }

    /// Bounds that every awkward value is within.
    private func bounds(of type: ValueType) -> Bounds {
        switch type.unwrapped {
        case .scalar(.string), .scalar(.data), .array, .dictionary: return Bounds(minLength: 0, maxLength: 100)
        case .scalar(let scalar) where scalar.isNumber || scalar == .date:
            let numbers: [String] = Awkward.values(of: scalar).compactMap(\.number).sorted {
                Double($0) ?? 0 < Double($1) ?? 0
            }
            return Bounds(min: numbers.first, max: numbers.last)
        default: return Bounds()
        }
    }

    /// Nil where the type holds an external one, for which a schema cannot write a value.
    private mutating func value(of type: ValueType) -> JSON? {
        switch type {
        case .scalar(let scalar): return random.pick(Awkward.values(of: scalar))
        case .external: return nil
        case .optional(let wrapped): return random.chance(30) ? .null : value(of: wrapped) ?? .null
        case .enumeration(let name): return schema.enums.byName()[name].map { .string(random.pick($0.cases).name) }
        case .array(let element): return .array((0..<random.number(in: 0...2)).compactMap { _ in value(of: element) })
        case .dictionary(let element):
            let keys: Set<String> = Set((0..<random.number(in: 0...2)).map { _ in random.pick(Awkward.texts) })
            return .object(keys.sorted().compactMap { key in value(of: element).map { JSON.Member(key, $0) } })
        case .structure(let name):
            let fields: [Attribute] = schema.structs.byName()[name]?.fields.sortedByName() ?? []
            let members: [JSON.Member] = fields.compactMap { field in
                value(of: field.type).map { JSON.Member(field.name, $0) }
            }
            return members.count == fields.count ? .object(members.filter { $0.value != .null }) : nil
        }
    }
}
