import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import SchemaWriting

/// The edits that a team makes to its schema. Most look harmless, and many are, depending on what came before.
struct CarelessEdits {
    enum Kind: CaseIterable {
        case add, rename, tidy, reuseName, changeDefault, toggleOptional, remove, tighten, removeSubclass, reorder,
            pair, mergeCases, toggleUnique, any
    }

    static let first = """
        schema: App
        enums:
          Status: [open, late, done]
        structs:
          Place: { city: String, floor: "Int?" }
        entities:
          Report:
            attributes: { title: String, status: Status, rank: "Int16?" }
            relationships:
              pages: { to: [Page], inverse: report, deleteRule: cascade }
              tags: { to: [Tag], inverse: none }
          Draft: { inherits: Report, attributes: { note: "String?" } }
          Page:
            attributes: { words: { type: Int32, default: 1 }, place: "Place?" }
            relationships: { report: "Report?" }
          Tag:
            attributes: { label: String }
        """

    var random: SeededGenerator
    /// The kinds that come up more often.
    var habits: [Kind] = []

    /// Some valid edit of the schema. `kinds` leaves the others out.
    mutating func edit(
        _ schema: Schema, among kinds: [Kind] = Kind.allCases + [.any, .any, .add, .tidy, .changeDefault]
    ) -> Schema {
        for _ in 0..<50 {
            let edited = apply(
                random.chance(60) && !habits.isEmpty ? random.pick(habits) : random.pick(kinds), to: schema)
            if edited != schema, let valid = try? Compiler.schema(edited.withoutLooseEnds().yaml()), isRepeatable(valid)
            {
                return valid
            }
        }
        return schema
    }

    /// An order that comes from a made-up date or UUID differs from run to run, so no two routes could be compared.
    private func isRepeatable(_ schema: Schema) -> Bool {
        let index = SchemaIndex(schema)
        return schema.entities.flatMap(\.relationships).allSatisfy { side in
            guard case .sorted(let keys) = side.order else { return true }
            return !keys.contains {
                [.date, .uuid].contains(index.attribute(at: PropertyPath(side.destination, $0.property))?.type.scalar)
            }
        }
    }

    private mutating func apply(_ kind: Kind, to original: Schema) -> Schema {
        var schema = original
        let at = random.number(in: 0...schema.entities.count - 1)
        switch kind {
        case .any:
            var editor = RandomEditor(schema, seed: random.number(in: 0...1 << 40))
            editor.edit(times: 1)
            return editor.schema
        case .tidy:
            for offset in schema.entities.indices where random.chance(70) {
                schema.entities[offset].naming.renamedFrom = []
                schema.entities[offset].attributes = schema.entities[offset].attributes.map(tidied)
                schema.entities[offset].relationships = schema.entities[offset].relationships.map(tidied)
            }
            if random.chance(50) {
                schema.enums = schema.enums.map { tidied(EnumType($0.naming, cases: $0.cases.map(tidied))) }
                schema.structs = schema.structs.map { tidied(StructType($0.naming, fields: $0.fields.map(tidied))) }
            }
        case .removeSubclass:
            if schema.entities[at].parent != nil {
                schema.entities.remove(at: at)
            } else {
                schema.entities.append(
                    Entity(Naming("Kind\(random.number(in: 0...2))"), parent: schema.entities[at].name))
            }
        case .toggleUnique:
            let keys = schema.entities[at].attributes.filter { _ in random.chance(50) }.prefix(1).map(\.name)
            schema.entities[at].uniques = schema.entities[at].uniques.isEmpty && !keys.isEmpty ? [keys] : []
        case .reorder, .pair: editRelationship(kind, of: at, in: &schema)
        case .mergeCases:
            guard let first = schema.enums.first?.cases.first, let last = schema.enums[0].cases.last else { break }
            if let former = first.naming.renamedFrom.last, random.chance(60) {
                schema.enums[0].cases.append(EnumType.Case(Naming(former)))
            } else if first != last {
                schema.enums[0].cases[0].naming.renamedFrom += last.naming.renamedFrom + [last.name]
                schema.enums[0].cases.removeLast()
            }
        case _ where !schema.structs.isEmpty && random.chance(20): edit(kind, &schema.structs[0].fields)
        default: edit(kind, &schema.entities[at].attributes)
        }
        return schema
    }

    private func tidied<Item: Declaration>(_ item: Item) -> Item {
        var result = item
        result.naming.renamedFrom = []
        return result
    }

    private mutating func anyDefault(of type: ValueType) -> DefaultValue? {
        guard random.chance(85) else { return nil }
        return type.scalar == .string
            ? .constant(.string(random.pick(["a", "b"]))) : .constant(.integer(random.number(in: 0...2)))
    }

    private mutating func edit(_ kind: Kind, _ attributes: inout [Attribute]) {
        let fresh = random.pick(["a", "b", "c", "d", "e"])
        guard kind != .add, !attributes.isEmpty else {
            let type = ValueType.scalar(random.pick([.string, .int16, .int32]))
            return attributes.append(
                Attribute(
                    Naming(fresh), type: random.chance(50) ? .optional(type) : type, defaultValue: anyDefault(of: type))
            )
        }
        // What was added last is the likeliest to be changed again.
        let at = random.chance(50) ? attributes.count - 1 : random.number(in: 0...attributes.count - 1)
        let (type, naming) = (attributes[at].type, attributes[at].naming)
        switch kind {
        case .rename:
            let name = random.chance(20) ? naming.renamedFrom.last ?? fresh : fresh
            attributes[at].naming = Naming(
                name, renamedFrom: (random.chance(70) ? naming.renamedFrom.filter { $0 != name } : []) + [naming.name])
        case .reuseName:
            attributes.append(Attribute(Naming(naming.renamedFrom.last ?? fresh), type: .optional(type.unwrapped)))
        case .changeDefault: attributes[at].defaultValue = anyDefault(of: type)
        case .toggleOptional:
            attributes[at].type = type.isOptional ? type.unwrapped : .optional(type)
            if type.isOptional || random.chance(30) { attributes[at].defaultValue = anyDefault(of: type) }
        case .tighten:
            attributes[at].bounds =
                type.scalar == .string ? Bounds(maxLength: 20) : random.pick([Bounds(min: "0"), Bounds(max: "50")])
        default: attributes.remove(at: at)
        }
    }

    private mutating func editRelationship(_ kind: Kind, of at: Int, in schema: inout Schema) {
        guard let place = schema.entities[at].relationships.indices.filter({ _ in random.chance(60) }).first else {
            return
        }
        let side = schema.entities[at].relationships[place]
        guard let far = schema.entities.firstIndex(where: { $0.name == side.destination }) else { return }
        if kind == .reorder {
            let keys = schema.entities[far].attributes.map { MemberOrder.sorted([SortKey($0.name)]) }
            if side.isToMany {
                schema.entities[at].relationships[place].cardinality = .many(
                    order: random.pick([.arrival, .manual] + keys))
            }
        } else if side.inverse == nil {
            schema.entities[at].relationships[place].inverse = "holders"
            schema.entities[far].relationships.append(
                Relationship(
                    Naming("holders"), destination: schema.entities[at].name, cardinality: .many(), inverse: side.name))
        } else {
            schema.entities[at].relationships[place].inverse = nil
        }
    }

    /// Both branches' edits of attributes. Where both changed one, the first wins.
    static func merge(_ ours: Schema, _ theirs: Schema, base: Schema) -> Schema? {
        func merged(_ ours: [Attribute], _ theirs: [Attribute], _ base: [Attribute]) -> [Attribute] {
            let kept = ours.filter { theirs.contains($0) || !base.contains($0) }
            return kept + theirs.filter { other in !base.contains(other) && !kept.contains { $0.name == other.name } }
        }
        var result = ours
        for at in base.entities.indices {
            result.entities[at].attributes = merged(
                ours.entities[at].attributes, theirs.entities[at].attributes, base.entities[at].attributes)
        }
        for at in base.structs.indices {
            result.structs[at].fields = merged(
                ours.structs[at].fields, theirs.structs[at].fields, base.structs[at].fields)
        }
        return try? Compiler.schema(result.withoutLooseEnds().yaml())
    }
}
