import SchemaIR
import SchemaStore

/// Finds the values that an old store may hold, and that a change does not allow.
struct BreakingValues {
    /// Longer values are not made.
    private static let lengthLimit: Int = 1_000_000

    private let change: SchemaChange
    private let matching: SchemaMatching
    private var sampler: ValueSampler

    init(for change: SchemaChange, in matching: SchemaMatching, seed: UInt64) {
        (self.change, self.matching) = (change, matching)
        sampler = ValueSampler(index: matching.old, sizes: ValueSizes(matching.old), random: SampleRandom(seed: seed))
    }

    /// The values for an attribute that is the change's subject, or that holds it at any depth.
    mutating func values(of before: Attribute, becoming after: Attribute, within seen: Set<String> = []) -> [SQLValue] {
        values(of: before, becoming: after, isSubject: change.subject.section == .entities, within: seen)
    }

    private mutating func values(
        of before: Attribute, becoming after: Attribute, isSubject: Bool, within seen: Set<String>
    ) -> [SQLValue] {
        if isSubject, change.kind == .madeRequired { return [.null] }
        var found: [SQLValue] = isSubject ? lengths(beyond: after.bounds, of: before) : []
        switch (before.type.unwrapped, after.type.unwrapped) {
        case (.scalar, _) where isSubject: found += sampler.edges(of: before) + numbers(around: after, as: before.type)
        case (.enumeration(let name), _) where change.subject.section == .enums:
            let names: [String] =
                change.kind == .caseRemoved
                ? [change.subject.member ?? ""]
                : matching.cases(of: name).newNames.filter { $1 == change.subject.member }.keys.sorted()
            if name == change.subject.name || matching.enums.translate(name) == change.subject.name {
                found = names.map(SQLValue.text)
            }
        case (.array(let from), .array(let to)), (.dictionary(let from), .dictionary(let to)):
            let (old, new): (Attribute, Attribute) = (
                Attribute(before.naming, type: from), Attribute(after.naming, type: to)
            )
            let elements: [SQLValue] =
                (isSubject ? [.null] : []) + values(of: old, becoming: new, isSubject: isSubject, within: seen)
            found += elements.compactMap(from.json(of:)).map {
                collection(before, of: $0, count: max(1, before.bounds.minLength ?? 0))
            }
        case (.structure(let name), _) where !seen.contains(name):
            let members: [JSON.Member] =
                sampler.ordinary(before.required, serial: 1).flatMap(before.type.json(of:))?.members ?? []
            for case (let old?, let new?) in matching.fields(of: name) {
                let isField: Bool =
                    change.subject == SchemaChange.Subject(.structs, matching.structs.translate(name), new.name)
                for value in values(of: old, becoming: new, isSubject: isField, within: seen.union([name])).compactMap(
                    old.type.json(of:))
                {
                    let replaced: [JSON.Member] = members.filter { $0.key != old.name } + [JSON.Member(old.name, value)]
                    found.append(
                        .text(JSON.object(replaced.filter { $0.value != .null }.sorted { $0.key < $1.key }).text))
                }
            }
        default: break
        }
        return found.filter {
            matching.old.problem(with: $0, for: before) == nil && (!isSubject || breaks($0, from: before, to: after))
        }
    }

    /// A value that its new type cannot hold breaks the change of type, and is not counted against the bounds too.
    private func breaks(_ value: SQLValue, from before: Attribute, to after: Attribute) -> Bool {
        let converted: SQLValue? = ValueConversion(matching: matching, from: before.type, to: after.type).converter()(
            value)
        let rule: String? = converted.map { matching.new.problem(with: $0, for: after)?.rule } ?? "type"
        return rule != nil && (rule == "type" || rule == "required") == (change.kind == .typeChanged)
    }

    private func numbers(around after: Attribute, as type: ValueType) -> [SQLValue] {
        let limits: [String] =
            [after.bounds.min, after.bounds.max].compactMap { $0 }
            + (after.type.scalar?.integerRange.map { [String($0.lowerBound), String($0.upperBound)] } ?? []) + [
                "0", "16777216",
            ]
        let texts: [String] = limits.flatMap { limit in
            [-1, 1].compactMap { step in Int64(limit).map { String($0 &+ step) } }
                + [-1, -0.001, 0.001, 0.5, 1].compactMap { step in Double(limit).map { String($0 + step) } }
        }
        return type.scalar?.isNumber == true || type.scalar == .date
            ? texts.compactMap { type.columnValue(of: .number($0)) } : []
    }

    private mutating func lengths(beyond bounds: Bounds, of before: Attribute) -> [SQLValue] {
        let counts: [Int?] = [
            bounds.minLength.map { $0 - 1 }, before.bounds.minLength ?? 0,
            bounds.maxLength.map { min($0, .max - 1) + 1 },
        ]
        return counts.compactMap { $0 }.filter((0...BreakingValues.lengthLimit).contains).compactMap { count in
            switch before.type.unwrapped {
            case .scalar(.string): .text(String(repeating: "x", count: count))
            case .scalar(.data): .blob(Array(repeating: 1, count: count))
            case .array(let inner), .dictionary(let inner):
                sampler.ordinary(Attribute(before.naming, type: inner), serial: 1).flatMap(inner.json(of:))
                    .map { collection(before, of: $0, count: count) }
            default: nil
            }
        }
    }

    private func collection(_ attribute: Attribute, of element: JSON, count: Int) -> SQLValue {
        if case .array = attribute.type.unwrapped {
            return .text(JSON.array(Array(repeating: element, count: count)).text)
        }
        return .text(JSON.object((0..<count).map { JSON.Member("key\($0)", element) }).text)
    }
}

extension Attribute {
    /// The same, but never nil.
    var required: Attribute { Attribute(naming, type: type.unwrapped, bounds: bounds) }
}
