import SchemaCompiler
import SchemaIR
import SchemaSQL

/// Says what each value of a store is made from, as the store goes along a route. Two routes that give the same
/// provenance give the same contents, whatever the rows.
///
/// For a store of `Guest { note: String? }` that goes to `Guest { memo: String = "", age: Int = 1 }` with `memo` renamed
/// from `note`, `memo` has the source `Guest.note` and the fill `""`, and `age` has no source and the fill 1. SQL cannot be
/// seen into. What it writes gets one source: a digest of the SQL's name and of the provenance of all that it reads.
struct Provenance {
    typealias Subject = SchemaChange.Subject

    struct Value {
        /// The declarations of the first schema that it comes from, or digests. Those of links end in their direction.
        var sources: Set<String> = []
        /// What stands where the source had nil, or where there is no source.
        var fill: Fill?
        var mayBeNil: Bool = true
        /// What an ordered relationship took its order from, unless that was its own order or the order of arrival.
        var order: String?
        /// Whether no object holds more than one link, so that order is nothing.
        var isSingle: Bool = false
        /// Whether the author has said that such a store is past the SQL, which puts it beyond comparison.
        var isExempt: Bool = false

        /// The same for two values exactly if their contents are.
        var signature: String { sources.sorted().joined(separator: ",") + "|\(fill?.text ?? "")|\(order ?? "")" }
    }

    /// Under each entity that can have objects and its properties, inherited ones too, and under each enum and struct
    /// and its members. An entity's or a type's own entry has no source if the store holds none of it.
    var values: [Subject: Value] = [:]

    init(of schema: Schema) {
        let index = SchemaIndex(schema)
        var held: Set<ValueType> = []
        func add(_ subject: Subject, mayBeNil: Bool = false) {
            values[subject] = Value(sources: [subject.description], mayBeNil: mayBeNil)
        }
        for entity in schema.entities where !entity.isAbstract {
            add(Subject(.entities, entity.name))
            for attribute in index.storedAttributes(of: entity.name).map(\.property) {
                add(Subject(.entities, entity.name, attribute.name), mayBeNil: attribute.type.isOptional)
                held.formUnion(index.namedTypes(within: attribute.type))
            }
            for side in index.relationships(of: entity.name) {
                let first: PropertyPath = index.link(of: side).first.path
                let isEmpty: Bool = index.concreteFamily(of: side.property.destination).isEmpty
                values[Subject(.entities, entity.name, side.property.name)] = Value(
                    sources: isEmpty ? [] : ["\(first)\(first == side.path ? ">" : "<")"],
                    isSingle: !side.property.isToMany)
            }
        }
        for type in schema.enums where held.contains(.enumeration(type.name)) {
            for member in [nil] + type.cases.map(\.name) { add(Subject(.enums, type.name, member)) }
        }
        for type in schema.structs where held.contains(.structure(type.name)) {
            add(Subject(.structs, type.name))
            for field in type.fields { add(Subject(.structs, type.name, field.name), mayBeNil: field.type.isOptional) }
        }
    }

    /// Whether the store can hold any of an entity, an enum or a struct.
    func holds(_ subject: Subject) -> Bool { values[Subject(subject.section, subject.name)]?.sources.isEmpty == false }

    /// The enums and structs in the attributes that still hold something of the first schema's.
    func typesInUse(in index: SchemaIndex) -> Set<Subject> {
        let types: [ValueType] = values.filter { $0.section == .entities && !$1.sources.isEmpty }
            .compactMap { index.attribute($0.key)?.type }
        return Set(
            Set(types).flatMap(index.namedTypes).compactMap { type in
                switch type {
                case .enumeration(let name): Subject(.enums, name)
                case .structure(let name): Subject(.structs, name)
                default: nil
                }
            })
    }

    func following(_ steps: [MigrationStep]) -> Provenance { steps.reduce(into: self) { $0.follow($1) } }

    private mutating func follow(_ step: MigrationStep) {
        let matching: SchemaMatching = step.diff.matching
        let computed: [String: Value] = runSQL(of: step)
        func value(setting name: String, of entity: String) -> Value? {
            step.expression(for: name, of: matching.entities.translate(entity)).flatMap { computed[$0.key] }
        }
        var next: [Subject: Value] = followTypes(matching)
        for (name, successor) in matching.entities.newNames {
            next[Subject(.entities, successor)] = values[Subject(.entities, name)]
        }
        for match in matching.attributes {
            guard let after = match.new?.property else { continue }
            for entity in match.entities {
                var result: Value =
                    value(setting: after.name, of: entity)
                    ?? carry(match.old?.property, of: Subject(.entities, entity), to: after, matching)
                result.mayBeNil = result.mayBeNil && after.type.isOptional
                next[Subject(.entities, matching.entities.translate(entity), after.name)] = result
            }
        }
        var links: [PropertyPath: Set<String>] = [:]
        var sides: [(subject: Subject, side: Owned<Relationship>)] = []
        for match in matching.relationships {
            guard let after = match.new else { continue }
            for entity in match.entities {
                let subject = Subject(.entities, matching.entities.translate(entity), after.property.name)
                var result: Value = carry(match.old?.property, of: entity, to: after.property, matching)
                if let set = value(setting: after.property.name, of: entity) {
                    result = Value(sources: Set(set.sources.map { $0 + ">" }), isExempt: set.isExempt)
                }
                next[subject] = result
                links[after.path, default: []].formUnion(result.sources)
                sides.append((subject, after))
            }
        }
        for (subject, side) in sides {
            guard let inverse = matching.new.inverse(of: side.property), inverse.path != side.path else { continue }
            next[subject]?.sources.formUnion(
                (links[inverse.path] ?? []).map { $0.dropLast() + ($0.hasSuffix(">") ? "<" : ">") })
        }
        values = next
    }

    private func followTypes(_ matching: SchemaMatching) -> [Subject: Value] {
        var next: [Subject: Value] = [:]
        for (name, successor) in matching.enums.newNames where holds(Subject(.enums, name)) {
            next[Subject(.enums, successor)] = values[Subject(.enums, name)]
            for (before, after) in matching.cases(of: name).newNames {
                next[Subject(.enums, successor, after), default: Value()].sources.formUnion(
                    values[Subject(.enums, name, before)]?.sources ?? [])
            }
        }
        for (name, successor) in matching.structs.newNames where holds(Subject(.structs, name)) {
            next[Subject(.structs, successor)] = values[Subject(.structs, name)]
            for case (let before, let after?) in matching.fields(of: name) {
                next[Subject(.structs, successor, after.name)] = carry(
                    before, of: Subject(.structs, name), to: after, matching)
            }
        }
        return next
    }

    private func carry(_ before: Attribute?, of owner: Subject, to after: Attribute, _ matching: SchemaMatching)
        -> Value
    {
        var value = Value()
        var takesDefault: Bool = true
        if let before, matching.risk(from: before.type, to: after.type) != .destructive {
            value = values[Subject(owner.section, owner.name, before.name)] ?? value
            if before.type != after.type || after.type.leaf.scalar == nil {
                value.fill = value.fill?.converted(
                    by: ValueConversion(matching: matching, from: before.type, to: after.type))
            }
            takesDefault = value.mayBeNil && after.replacesNil(of: before)
        }
        if takesDefault, let fill = Fill(defaultOf: after) { (value.fill, value.mayBeNil) = (fill, false) }
        return value
    }

    private func carry(_ before: Relationship?, of entity: String, to after: Relationship, _ matching: SchemaMatching)
        -> Value
    {
        guard let before, !matching.members(from: before, to: after).isRetargeted else { return Value() }
        var value: Value = values[Subject(.entities, entity, before.name)] ?? Value()
        if after.order != .manual { value.order = nil }
        guard after.order == .manual, case .sorted(let keys) = before.order, !value.isSingle, !value.sources.isEmpty
        else {
            return value
        }
        let terms: [String] = keys.compactMap { key in
            let members: [Value] = matching.old.concreteFamily(of: before.destination)
                .compactMap { values[Subject(.entities, $0, key.property)] }
            // A value that is the same in every object sorts nothing.
            if members.allSatisfy({ $0.sources.isEmpty && $0.fill?.isConstant != false }) { return nil }
            let attribute: Attribute? = matching.old.attribute(at: PropertyPath(before.destination, key.property))
            var names: [String] = (key.isNatural ? .natural : attribute?.ignoring)?.words ?? []
            if case .enumeration(let type) = attribute?.type.unwrapped {
                let sorted: [String]? = matching.old.enums[type].map {
                    $0.ranking ?? $0.cases.sortedByName().map(\.name)
                }
                names = (sorted ?? []).compactMap { values[Subject(.enums, type, $0)] }
                    .filter { !$0.sources.isEmpty }.map(\.signature)
            }
            return "\(key.isDescending)\(Set(members.map(\.signature)).sorted())\(names)"
        }
        value.order = terms.isEmpty ? nil : terms.joined()
        return value
    }
}

/// The value that an object is given where it has none.
enum Fill {
    case constant(SQLValue, ValueType)
    case generated(String)

    init?(defaultOf attribute: Attribute) {
        switch attribute.defaultValue {
        case nil: return nil
        case .now: self = .generated("the time of the migration")
        case .random: self = .generated("a random UUID")
        case .constant: self = .constant(attribute.storedDefault ?? .null, attribute.type)
        }
    }

    var isConstant: Bool { if case .constant = self { true } else { false } }

    /// The same for two fills exactly if their values are.
    var text: String {
        switch self {
        case .generated(let words): words
        case .constant(.real(let real), let type) where type.scalar != .float: String(real)
        case .constant(let value, let type): type.json(of: value).map(Fill.normalized)?.text ?? "\(value)"
        }
    }

    func converted(by conversion: ValueConversion) -> Fill {
        guard case .constant(let value, _) = self else { return self }
        return .constant(conversion.converter()(value) ?? value, conversion.to)
    }

    private static func normalized(_ json: JSON) -> JSON {
        switch json {
        case .number(let digits): .number(DecimalText(digits)?.description ?? digits)
        case .array(let elements): .array(elements.map(normalized))
        case .object(let members):
            .object(members.map { JSON.Member($0.key, normalized($0.value)) }.sorted { $0.key < $1.key })
        default: json
        }
    }
}
