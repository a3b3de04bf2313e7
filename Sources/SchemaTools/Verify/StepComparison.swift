import SchemaIR
import SchemaStore

/// Compares a store's contents before and after a step. It knows which names became which, and what the author
/// decided, but shares nothing with the planner or its conversions.
struct StepComparison {
    let step: MigrationStep
    let before: StoreContents
    let after: StoreContents

    private var matching: SchemaMatching { step.diff.matching }

    /// What was lost or changed without a decision. Each fault is given once, with the first row that shows it.
    func faults() -> [String] {
        var firstRows: [String: Int64] = [:]
        var expected: Set<Int64> = []
        for (key, object) in before.objects {
            guard let entity = matching.entities.newNames[object.entity] else { continue }
            expected.insert(key)
            var found: [String] = ["an object of \(entity) is lost"]
            if let result = after.objects[key], result.entity == entity {
                found = valueFaults(from: object, to: result) + linkFaults(from: object, to: result)
            }
            for fault in found { firstRows[fault] = min(key, firstRows[fault] ?? key) }
        }
        for (key, object) in after.objects where !expected.contains(key) {
            let fault: String = "an object of \(object.entity) appeared"
            firstRows[fault] = min(key, firstRows[fault] ?? key)
        }
        return firstRows.map { "\($0), in row \($1)" }.sorted()
    }

    private func valueFaults(from object: StoreContents.Object, to result: StoreContents.Object) -> [String] {
        var formers: [String?: Attribute] = [:]
        for former in matching.old.storedAttributes(of: object.entity).map(\.property) {
            formers[matching.newName(ofProperty: former.name, of: object.entity)] = former
        }
        return matching.new.storedAttributes(of: result.entity).compactMap { owned in
            let attribute: Attribute = owned.property
            guard step.expression(for: attribute.name, of: result.entity) == nil else { return nil }
            let value: SQLValue = result.values[attribute.name] ?? .null
            guard let former = formers[attribute.name],
                matching.risk(from: former.type, to: attribute.type) != .destructive
            else { return isInitial(value, of: attribute) ? nil : "\(owned.path) did not get its default" }
            let old: SQLValue = object.values[former.name] ?? .null
            let isKept: Bool =
                old == .null && !attribute.type.isOptional
                ? isInitial(value, of: attribute) : isSame(old, former.type, value, attribute.type)
            return isKept ? nil : "\(owned.path) changed"
        }
    }

    private func isInitial(_ value: SQLValue, of attribute: Attribute) -> Bool {
        guard attribute.defaultValue != .now, attribute.defaultValue != .random else { return value != .null }
        return value == attribute.storedDefault ?? .null
    }

    private func isSame(_ old: SQLValue, _ from: ValueType, _ new: SQLValue, _ to: ValueType) -> Bool {
        if old == .null || new == .null { return old == new }
        if from.isStructured {
            guard let before = from.json(of: old), let after = to.json(of: new) else { return false }
            return isSame(before, from, after, to)
        }
        if case .enumeration(let name) = from.unwrapped {
            return old.text.flatMap { matching.cases(of: name).newNames[$0] } == new.text
        }
        switch (old, new) {
        case (.integer(let integer), .real(let real)), (.real(let real), .integer(let integer)):
            return Int64(exactly: real) == integer
        case _ where from.storageClass != to.storageClass:
            return from.json(of: old)?.number.flatMap { DecimalText($0) }
                == to.json(of: new)?.number.flatMap { DecimalText($0) }
        default: return old == new
        }
    }

    private func isSame(_ old: JSON, _ from: ValueType, _ new: JSON, _ to: ValueType) -> Bool {
        if old == .null || new == .null { return old == new }
        switch (from.unwrapped, to.unwrapped) {
        case (.array(let before), .array(let after)):
            return (old.elements ?? []).elementsEqual(new.elements ?? []) { isSame($0, before, $1, after) }
        case (.dictionary(let before), .dictionary(let after)):
            return old.members?.count == new.members?.count
                && (old.members ?? []).allSatisfy { member in
                    new[member.key].map { isSame(member.value, before, $0, after) } ?? false
                }
        case (.structure(let name), _):
            return matching.fields(of: name).allSatisfy { before, after in
                guard let after else { return true }
                let value: JSON = new[after.name] ?? .null
                guard let before, matching.risk(from: before.type, to: after.type) != .destructive,
                    after.type.isOptional || old[before.name] ?? .null != .null
                else {
                    return after.type.columnValue(of: value).map { isInitial($0, of: after) } ?? false
                }
                return isSame(old[before.name] ?? .null, before.type, value, after.type)
            }
        case (.external, _): return old == new
        default:
            guard let before = from.columnValue(of: old), let after = to.columnValue(of: new) else { return false }
            return isSame(before, from, after, to)
        }
    }

    private func linkFaults(from object: StoreContents.Object, to result: StoreContents.Object) -> [String] {
        matching.old.relationships(of: object.entity).compactMap { former in
            guard let name = matching.newName(ofProperty: former.property.name, of: object.entity),
                let side = matching.new.relationship(at: PropertyPath(result.entity, name)),
                step.expression(for: name, of: result.entity) == nil,
                !matching.members(from: former.property, to: side).isRetargeted
            else { return nil }
            // A link may go only with its member, with the member's side of it, or by a decision about that side.
            func isUndecided(_ key: Int64) -> Bool {
                guard let inverse = side.inverse, let member = after.objects[key] else { return true }
                return step.expression(for: inverse, of: member.entity) == nil
            }
            let expected: [Int64] = (object.links[former.property.name] ?? []).filter { key in
                guard let old = before.objects[key]?.entity, let member = after.objects[key] else { return false }
                let lostInverse: Bool =
                    former.property.inverse.map { matching.newName(ofProperty: $0, of: old) == nil } ?? false
                return isUndecided(key)
                    && (!lostInverse || matching.new.entity(member.entity, isKindOf: side.destination))
            }
            let actual: [Int64] = (result.links[name] ?? []).filter(isUndecided)
            if expected.sorted() != actual.sorted() { return "the links of \(result.entity).\(name) changed" }
            return side.order == .manual && expected != actual ? "the order of \(result.entity).\(name) changed" : nil
        }
    }
}
