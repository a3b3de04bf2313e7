import SchemaCompiler
import SchemaIR

/// Draws a schema that uses every part of the language, with awkward names and defaults, and that `check` accepts.
package struct RandomSchema {
    /// The type that a schema may list as external. Code that compiles such a schema has to declare it.
    package static let externalType: String = "AppValue"

    package private(set) var schema: Schema
    var random: SeededGenerator
    private let names: [String]
    private var takenTypeNames: Set<String>
    /// The property names in each root entity's family, and which entity took each.
    private var takenPropertyNames: [String: [(name: String, owner: String)]] = [:]

    /// `avoiding` holds the Swift names of the types of other schemas in the same module.
    package init(seed: Int, name: String = "Random", names: [String] = Awkward.names, avoiding: Set<String> = []) {
        random = SeededGenerator(seed: seed)
        self.names = names
        takenTypeNames = Set((avoiding + [name + "Schema", RandomSchema.externalType]).map { $0.lowercased() })
        schema = Schema(name: name, access: random.pick(AccessLevel.allCases), version: random.chance(20) ? 3 : nil)
        if random.chance(30) { schema.externalTypes = [RandomSchema.externalType] }
        for _ in 0..<random.number(in: 0...2) { addEnum() }
        for _ in 0..<random.number(in: 0...2) { addStruct() }
        for _ in 0..<random.number(in: 1...5) { addEntity() }
        for _ in 0..<random.number(in: 0...6) { addLink() }
        for offset in schema.entities.indices { addConstraints(to: offset) }
        schema.enums = schema.enums.sortedByName()
        schema.structs = schema.structs.sortedByName()
        schema.entities = schema.entities.sortedByName()
    }

    private mutating func naming(_ role: NameRules.Role, avoiding taken: Set<String>) -> Naming {
        while true {
            let swiftName: String = random.pick(names)
            let name: String =
                random.chance(80) ? swiftName : random.pick(random.chance(60) ? Awkward.storedNames : names)
            guard NameRules.reservation(ofSwiftName: swiftName, as: role) == nil,
                NameRules.problem(withStoredName: name, as: role) == nil,
                taken.isDisjoint(with: [name.lowercased(), swiftName.lowercased()])
            else { continue }
            let doc: String? = random.chance(25) ? random.pick(Awkward.texts) + "." : nil
            return Naming(
                name, swiftName: swiftName == name ? nil : swiftName, doc: doc,
                renamedFrom: random.chance(10) ? ["old " + name] : [])
        }
    }

    private mutating func typeNaming(_ role: NameRules.Role) -> Naming {
        let naming: Naming = naming(role, avoiding: takenTypeNames)
        takenTypeNames.formUnion(naming.foldedNames)
        return naming
    }

    private mutating func memberNamings(_ role: NameRules.Role) -> [Naming] {
        var namings: [Naming] = []
        for _ in 0..<random.number(in: 1...5) {
            namings.append(naming(role, avoiding: Set(namings.flatMap(\.foldedNames))))
        }
        return namings
    }

    /// Siblings may share a name, and now and then are made to.
    private mutating func propertyNaming(of entity: String, isRelationship: Bool) -> Naming {
        let index: SchemaIndex = SchemaIndex(schema)
        let kin: [Entity] = index.lineage(of: entity) + index.family(of: entity)
        var taken: Set<String> = Set(
            (takenPropertyNames[index.root(of: entity)] ?? []).filter { claim in kin.contains { $0.name == claim.owner }
            }.map(\.name))
        if index.family(of: index.root(of: entity)).contains(where: \.hasSnapshot) { taken.insert("snapshot") }
        if isRelationship { taken.insert("none") }
        let siblings: [Naming] = index.family(of: index.root(of: entity)).flatMap(\.attributes).map(\.naming)
            .filter { taken.isDisjoint(with: $0.foldedNames) }
        let naming: Naming =
            !siblings.isEmpty && random.chance(25) ? random.pick(siblings) : naming(.property, avoiding: taken)
        takenPropertyNames[index.root(of: entity), default: []] += naming.foldedNames.map { ($0, entity) }
        return naming
    }

    private mutating func addEnum() {
        let type: EnumType = EnumType(typeNaming(.valueType), cases: memberNamings(.enumCase).map(EnumType.Case.init))
        schema.enums.append(type)
    }

    private mutating func addStruct() {
        let type: StructType = StructType(typeNaming(.valueType), fields: memberNamings(.field).map { attribute($0) })
        schema.structs.append(type)
    }

    private mutating func addEntity() {
        let parent: String? = !schema.entities.isEmpty && random.chance(40) ? random.pick(schema.entities).name : nil
        let hasSnapshotProperty: Bool = takenPropertyNames.values.joined().contains { $0.name == "snapshot" }
        let entity: Entity = Entity(
            typeNaming(.entity), parent: parent, isAbstract: random.chance(15),
            hasSnapshot: random.chance(30) && !hasSnapshotProperty)
        schema.entities.append(entity)
        for _ in 0..<random.number(in: 0...6) {
            var attribute: Attribute = attribute(propertyNaming(of: entity.name, isRelationship: false))
            attribute.isTransient =
                attribute.bounds.isEmpty && (attribute.defaultValue != nil || attribute.type.isOptional)
                && random.chance(15)
            if attribute.type.scalar == .string, !attribute.isTransient, random.chance(40) {
                attribute.ignoring = TextFolding(words: random.pick([["case"], ["accents"], ["case", "accents"]]))
            }
            schema.entities[schema.entities.count - 1].attributes.append(attribute)
        }
    }

    private mutating func addLink() {
        let near: Int = random.number(in: 0...schema.entities.count - 1)
        let far: Int = random.number(in: 0...schema.entities.count - 1)
        var first: Relationship = relationship(from: near, to: far)
        if near == far, random.chance(40) {
            first.inverse = first.name
        } else if random.chance(75) {
            var second: Relationship = relationship(from: far, to: near)
            (first.inverse, second.inverse) = (second.name, first.name)
            if first.isRequired, second.deleteRule == .nullify { second.deleteRule = .cascade }
            if second.isRequired, first.deleteRule == .nullify { first.deleteRule = .deny }
            schema.entities[far].relationships.append(second)
        }
        schema.entities[near].relationships.append(first)
    }

    private mutating func relationship(from owner: Int, to destination: Int) -> Relationship {
        let index: SchemaIndex = SchemaIndex(schema)
        let (ownerName, destinationName): (String, String) = (
            schema.entities[owner].name, schema.entities[destination].name
        )
        // Required to-ones lead only to an earlier family, so that they form no cycle.
        let roots: [String] = schema.entities.map(\.name)
        let mayBeRequired: Bool = roots.prefix { $0 != index.root(of: ownerName) }.contains(
            index.root(of: destinationName))
        var cardinality: Cardinality = mayBeRequired && random.chance(60) ? .one : .optional
        if random.chance(50) {
            let keys: [SortKey] = sortKeys(among: keyAttributes(of: destinationName))
            cardinality = .many(
                order: random.pick([.arrival, .manual] + (keys.isEmpty ? [] : [.sorted(keys)])),
                minCount: random.chance(10) ? 1 : 0, maxCount: random.chance(15) ? 50 : nil)
        }
        return Relationship(
            propertyNaming(of: ownerName, isRelationship: true), destination: destinationName, cardinality: cardinality,
            deleteRule: random.pick(DeleteRule.allCases))
    }

    private mutating func addConstraints(to offset: Int) {
        let name: String = schema.entities[offset].name
        let toOnes: [String] = SchemaIndex(schema).relationships(of: name).filter { !$0.property.isToMany }.map(
            \.property.name)
        let candidates: [String] = keyAttributes(of: name) + toOnes
        guard !candidates.isEmpty else { return }
        if random.chance(40) { schema.entities[offset].uniques = [sortKeys(among: candidates).map(\.property)] }
        if random.chance(40) { schema.entities[offset].indexes = [sortKeys(among: candidates)] }
    }

    private func keyAttributes(of entity: String) -> [String] {
        SchemaIndex(schema).attributes(of: entity).map(\.property).filter { !$0.isTransient && !$0.type.isStructured }
            .map(\.name)
    }

    private mutating func sortKeys(among candidates: [String]) -> [SortKey] {
        guard !candidates.isEmpty else { return [] }
        let chosen: Set<String> = [random.pick(candidates), random.pick(candidates)]
        return chosen.sorted().map { SortKey($0, isDescending: random.chance(30)) }
    }
}

extension Naming {
    fileprivate var foldedNames: [String] { [name.lowercased(), (swiftName ?? name).lowercased()] }
}
