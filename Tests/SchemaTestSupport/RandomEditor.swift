import SchemaCompiler
import SchemaIR
import SchemaWriting

/// Makes random edits to a schema, of every kind that the language allows. It keeps those that `check` accepts.
package struct RandomEditor {
    package var schema: Schema
    package var random: SeededGenerator
    /// Without this, no name is ever used twice.
    package var reusesNames = true
    private var serial = 0

    package init(_ schema: Schema, seed: Int) {
        self.schema = schema
        random = SeededGenerator(seed: seed)
    }

    package mutating func edit(times: Int) {
        var left = times
        for _ in 0..<times * 20 where left > 0 {
            let before = schema
            switch random.number(in: 0...9) {
            case 0...2: if random.chance(20) { editIgnoring() } else { editAttributes() }
            case 3...6: editRelationships()
            case 7...8: editEntities()
            default: editTypes()
            }
            if schema != before, let valid = try? Compiler.schema(schema.withoutLooseEnds().yaml()) {
                (schema, left) = (valid, left - 1)
            } else {
                schema = before
            }
        }
    }

    mutating func offset(in items: some Collection) -> Int? {
        items.isEmpty ? nil : random.number(in: 0...items.count - 1)
    }

    /// Early and late in the alphabet, so that the sides of a link change places.
    mutating func freshName() -> String {
        serial += 1
        return random.pick(["A", "m", "z"]) + (reusesNames ? "\(random.number(in: 0...3))" : "n\(serial)")
    }

    mutating func renamed(_ naming: Naming) -> Naming {
        let name = reusesNames && random.chance(20) ? naming.name.uppercased() : freshName()
        return Naming(name, renamedFrom: naming.renamedFrom + [naming.name])
    }

    private mutating func randomType() -> ValueType {
        let named = schema.enums.map { ValueType.enumeration($0.name) } + schema.structs.map { .structure($0.name) }
        let type = random.chance(30) && !named.isEmpty ? random.pick(named) : .scalar(random.pick(ScalarType.allCases))
        return random.chance(15) ? .array(type) : random.chance(50) ? .optional(type) : type
    }

    private mutating func randomDefault(of type: ValueType) -> DefaultValue? {
        guard let scalar = type.scalar, random.chance(70) else { return nil }
        if scalar == .date || scalar == .uuid, random.chance(50) { return scalar == .date ? .now : .random }
        return .constant(random.pick(Awkward.values(of: scalar)))
    }

    private mutating func edit(_ attributes: [Attribute]) -> [Attribute] {
        var result = attributes
        guard let at = offset(in: result), random.chance(80) else {
            let type = randomType()
            return result + [Attribute(Naming(freshName()), type: type, defaultValue: randomDefault(of: type))]
        }
        let type = result[at].type
        switch random.number(in: 0...8) {
        case 0: result.remove(at: at)
        case 1, 2: result[at].naming = renamed(result[at].naming)
        case 3: result[at].type = type.isOptional ? type.unwrapped : .optional(type)
        case 4: result[at].defaultValue = randomDefault(of: type)
        case 5: result[at].bounds = random.pick([Bounds(), Bounds(min: "0"), Bounds(max: "50"), Bounds(maxLength: 20)])
        case 6: result[at] = Attribute(result[at].naming, type: randomType())
        default:
            let number = ValueType.scalar(random.pick(ScalarType.allCases.filter(\.isNumber)))
            guard let at = result.firstIndex(where: { $0.type.leaf.scalar?.isNumber == true }) else { break }
            result[at] = Attribute(
                result[at].naming, type: result[at].type.replacing(result[at].type.leaf, with: number))
        }
        return result
    }

    private mutating func editAttributes() {
        guard let at = offset(in: schema.entities), let other = offset(in: schema.entities) else { return }
        let before = schema.entities[at].attributes
        if let moved = offset(in: before), random.chance(20) {
            let attribute = schema.entities[at].attributes.remove(at: moved)
            schema.entities[other].attributes.append(attribute)
        } else if let made = offset(in: before), random.chance(5) {
            schema.entities[at].attributes[made].isTransient.toggle()
        } else {
            schema.entities[at].attributes = edit(before)
        }
        for attribute in schema.entities[at].attributes {
            guard let former = attribute.naming.renamedFrom.last else { continue }
            schema.entities[at].uniques = schema.entities[at].uniques.map {
                $0.map { $0 == former ? attribute.name : $0 }
            }
        }
    }

    /// Few random attributes are text, so it adds one where there is none.
    private mutating func editIgnoring() {
        guard let at = offset(in: schema.entities) else { return }
        if !schema.entities[at].attributes.contains(where: { $0.type.scalar == .string }) {
            schema.entities[at].attributes.append(Attribute(Naming(freshName()), type: .optional(.scalar(.string))))
        }
        let text = schema.entities[at].attributes.firstIndex { $0.type.scalar == .string }!
        let words = random.pick([[], ["case"], ["accents"], ["case", "accents"]])
        schema.entities[at].attributes[text].ignoring = words.isEmpty ? nil : TextFolding(words: words)
        if random.chance(40) { schema.entities[at].uniques = [[schema.entities[at].attributes[text].name]] }
    }

    private mutating func editEntities() {
        guard let at = offset(in: schema.entities) else { return }
        let entity = schema.entities[at]
        let keys = entity.attributes.map(\.name) + entity.relationships.map(\.name)
        switch random.number(in: 0...8) {
        case 0: schema.entities.append(Entity(Naming(freshName()), parent: random.chance(70) ? entity.name : nil))
        case 1: if schema.entities.count > 1 { schema.entities.remove(at: at) }
        case 2, 3: renameEntity(at: at)
        case 4:
            let parent = random.pick(schema.entities).name
            if !SchemaIndex(schema).entity(parent, isKindOf: entity.name) { schema.entities[at].parent = parent }
        case 5: schema.entities[at].parent = nil
        case 6: schema.entities[at].isAbstract.toggle()
        case 7: schema.entities[at].uniques = keys.isEmpty || random.chance(30) ? [] : [[random.pick(keys)]]
        default: schema.entities[at].indexes = keys.isEmpty ? [] : [[SortKey(random.pick(keys))]]
        }
    }

    private mutating func renameEntity(at: Int) {
        let (old, new) = (schema.entities[at].name, renamed(schema.entities[at].naming))
        guard !schema.entities.contains(where: { $0.name == new.name }) else { return }
        schema.entities[at].naming = new
        for (offset, entity) in schema.entities.enumerated() {
            if entity.parent == old { schema.entities[offset].parent = new.name }
            for (side, relationship) in entity.relationships.enumerated() where relationship.destination == old {
                schema.entities[offset].relationships[side].destination = new.name
            }
        }
    }

    private mutating func editTypes() {
        if let at = offset(in: schema.structs), random.chance(60) {
            let type = schema.structs[at]
            if random.chance(80) {
                schema.structs[at].fields = edit(type.fields)
            } else {
                schema.structs[at].naming = renamed(type.naming)
            }
            retype(.structure(type.name), as: .structure(schema.structs[at].name))
        } else if let at = offset(in: schema.enums), let item = offset(in: schema.enums[at].cases) {
            let type = schema.enums[at]
            switch random.number(in: 0...3) {
            case 0: schema.enums[at].cases.append(EnumType.Case(Naming(freshName())))
            case 1: schema.enums[at].cases.remove(at: item)
            case 2: schema.enums[at].cases[item].naming = renamed(type.cases[item].naming)
            default: schema.enums[at].naming = renamed(type.naming)
            }
            retype(.enumeration(type.name), as: .enumeration(schema.enums[at].name))
        }
    }

    /// Also drops the defaults of the type, which the edit may have outdated.
    private mutating func retype(_ old: ValueType, as new: ValueType) {
        func update(_ attribute: Attribute) -> Attribute {
            var result = attribute
            result.type = attribute.type.replacing(old, with: new)
            if attribute.type.leaf.scalar == nil, !attribute.isTransient { result.defaultValue = nil }
            return result
        }
        schema.structs = schema.structs.map { StructType($0.naming, fields: $0.fields.map(update)) }
        for offset in schema.entities.indices {
            schema.entities[offset].attributes = schema.entities[offset].attributes.map(update)
        }
    }
}

extension ValueType {
    fileprivate func replacing(_ old: ValueType, with new: ValueType) -> ValueType {
        switch self {
        case old: new
        case .array(let inner): .array(inner.replacing(old, with: new))
        case .dictionary(let inner): .dictionary(inner.replacing(old, with: new))
        case .optional(let inner): .optional(inner.replacing(old, with: new))
        default: self
        }
    }
}
