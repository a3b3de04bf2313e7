import SchemaCompiler
import SchemaIR

/// A store that is older than some release.
struct Ancestor {
    let schema: Schema
    let applied: Set<String>
    /// What messages call it, or nil if it is only possible.
    var label: String?
}

/// The schemas that may have come before one, where nothing says which did.
///
/// Only safe changes happen with no migration, so these are the schema with such changes taken back: without the
/// attributes that could have been added, under the former names, and so on. What the last migration recorded cannot have
/// changed since, unless it changed back, which `returns` finds.
struct PossibleAncestors {
    private typealias Subject = SchemaChange.Subject

    private let schema: Schema
    private let index: SchemaIndex
    /// From the schema that the last migration left.
    private let recorded: SchemaMatching

    init(of schema: Schema, since last: Schema?) {
        self.schema = schema
        recorded = SchemaMatching(from: last ?? Schema(name: schema.name), to: schema)
        index = recorded.new
    }

    var schemas: [Schema] {
        let candidates: [Schema] =
            lacking + [withNils { _ in true }, withOneSide(isFirst: true), withOneSide(isFirst: false), resorted]
            + renamed
        return candidates.filter { $0 != schema }.map { $0.withoutLooseEnds() }
    }

    /// Without the attributes and fields that could have been added. A store lacks a field only if it has what holds the
    /// struct, so each further schema keeps one more level of holders.
    private var lacking: [Schema] {
        var found: [Schema] = []
        var owners: Set<Subject> = []
        var level: [Subject] = schema.entities.map { Subject(.entities, $0.name) }
        repeat {
            found.append(
                editingAttributes { subject, attribute in
                    recorded.formerly(subject) == nil && !attribute.lacksInitialValue
                        && !owners.contains(Subject(subject.section, subject.name)) ? nil : attribute
                })
            owners.formUnion(level)
            let members: [Attribute] = level.flatMap { owner in
                (owner.section == .entities
                    ? index.entities[owner.name]?.attributes : index.structs[owner.name]?.fields)
                    ?? []
            }
            level = Set(members.filter { !$0.isTransient }.map(\.type.leaf)).compactMap { type in
                guard case .structure(let name) = type else { return nil }
                return Subject(.structs, name)
            }
            .filter { !owners.contains($0) }
        } while !level.isEmpty
        return found
    }

    /// With nil allowed again in those of the chosen values that a default may have made required.
    func withNils(in isChosen: (SchemaChange.Subject) -> Bool) -> Schema {
        editingAttributes { subject, original in
            var attribute: Attribute = original
            if !attribute.type.isOptional, attribute.defaultValue != nil, !wasRequired(subject), isChosen(subject) {
                attribute.type = .optional(attribute.type)
            }
            return attribute
        }
    }

    /// Those that already show some of a migration's changes, because earlier releases made the opposite ones.
    func resembling(_ migration: Migration) -> [Schema] {
        let step = SchemaMatching(from: schema, to: migration.to)
        let back = SchemaMatching(from: migration.to, to: schema)
        let retyped: Schema = editingAttributes { subject, original in
            var attribute: Attribute = original
            let former: Attribute? = recorded.formerly(subject).flatMap(recorded.old.attribute)
            if let type = step.new.attribute(step.translate(subject))?.type, type.leaf.scalar != nil,
                back.risk(from: type, to: attribute.type) == .safe,
                former.map({ back.risk(from: $0.type, to: type) == .safe }) != false
            {
                attribute.type = type
            }
            return attribute
        }
        let isPossible: Bool =
            SchemaDiff(from: migration.to, to: schema).risk == .safe
            && SchemaDiff(from: recorded.old.schema, to: migration.to).risk == .safe
        return (isPossible ? [migration.to, retyped] : [retyped]).filter { $0 != schema }
    }

    /// The changes that take a value back to how the last migration left it. Afterwards nothing would show that stores
    /// were ever otherwise.
    func returns(in diff: SchemaDiff) -> [SchemaChange] {
        diff.changes.filter { change in
            guard let subject = diff.matching.formerly(change.subject) else { return false }
            if change.kind == .madeRequired { return wasRequired(subject) && index.attribute(subject) != nil }
            let name: String = subject.member ?? subject.name
            return name != change.subject.member ?? change.subject.name && recordedNames(of: subject).contains(name)
                && change.kind.rawValue.hasSuffix("-renamed")
        }
    }

    private func wasRequired(_ subject: Subject) -> Bool {
        recorded.formerly(subject).flatMap(recorded.old.attribute)?.type.isOptional == false
    }

    private func recordedNames(of subject: Subject) -> [String] {
        recorded.formerly(subject).flatMap(recorded.old.naming)?.renamedFrom ?? []
    }

    private func editingAttributes(_ edit: (Subject, Attribute) -> Attribute?) -> Schema {
        var result: Schema = schema
        for (offset, entity) in schema.entities.enumerated() {
            result.entities[offset].attributes = entity.attributes.compactMap {
                $0.isTransient ? $0 : edit(Subject(.entities, entity.name, $0.name), $0)
            }
        }
        for (offset, type) in schema.structs.enumerated() {
            result.structs[offset].fields = type.fields.compactMap { edit(Subject(.structs, type.name, $0.name), $0) }
        }
        return result
    }

    /// Without the inverses that could have been added to a relationship with links.
    private func withOneSide(isFirst: Bool) -> Schema {
        var result: Schema = schema
        for (offset, entity) in schema.entities.enumerated() {
            result.entities[offset].relationships.removeAll { side in
                let owned = Owned(side, owner: entity.name)
                let link: Link = index.link(of: owned)
                return link.second != nil && !link.isSymmetric && (link.first.path == owned.path) != isFirst
                    && side.counts == 0...Int.max && recorded.formerly(Subject(owned.path)) == nil
            }
        }
        return result
    }

    /// With each to-many that is not ordered by hand in another order.
    private var resorted: Schema {
        var result: Schema = schema
        for (offset, entity) in schema.entities.enumerated() {
            for (place, side) in entity.relationships.enumerated() where side.isToMany && side.order != .manual {
                let key: [SortKey] = index.storedAttributes(of: side.destination).filter {
                    !$0.property.type.isStructured
                }
                .prefix(1).map { SortKey($0.property.name) }
                result.entities[offset].relationships[place].cardinality = .many(
                    order: side.order == .arrival && !key.isEmpty ? .sorted(key) : .arrival, minCount: side.minCount,
                    maxCount: side.maxCount)
            }
        }
        return result
    }

    /// Under each declaration's last former name, then under the one before, and so on. A case may also have stood beside
    /// its former names, if they were merged into it.
    private var renamed: [Schema] {
        var found: [Schema] = []
        for depth in 0... {
            func former(_ subject: Subject, _ naming: Naming) -> String? {
                naming.renamedFrom.isEmpty
                    ? nil : naming.renamedFrom.filter { !recordedNames(of: subject).contains($0) }.dropLast(depth).last
            }
            let earlier: Schema = schema.renaming(former)
            if earlier == schema { break }
            var unmerged: Schema = schema
            for (offset, type) in schema.enums.enumerated() {
                let names: [String] = type.cases.compactMap { former(Subject(.enums, type.name, $0.name), $0.naming) }
                unmerged.enums[offset].cases = Set(type.cases.map(\.name) + names).sorted().map {
                    EnumType.Case(Naming($0))
                }
            }
            found += schema.enums.isEmpty ? [earlier] : [earlier, unmerged]
        }
        return found
    }
}

extension SchemaIndex {
    /// The names of a declaration. A property may be inherited.
    package func naming(of subject: SchemaChange.Subject) -> Naming? {
        guard let member = subject.member else {
            return entities[subject.name]?.naming ?? enums[subject.name]?.naming ?? structs[subject.name]?.naming
        }
        return subject.section == .enums
            ? enums[subject.name]?.cases.first { $0.name == member }?.naming
            : attribute(subject)?.naming ?? relationship(at: PropertyPath(subject.name, member))?.naming
    }
}
