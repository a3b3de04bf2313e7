extension SchemaMatching {
    /// The risk of carrying values from one type to another. What changed inside a struct or an enum is judged apart.
    package func risk(from before: ValueType, to after: ValueType) -> Risk {
        let nilRisk: Risk = before.isOptional && !after.isOptional ? .conditional : .safe
        switch (before.unwrapped, after.unwrapped) {
        case (.scalar(let from), .scalar(let to)): return max(nilRisk, from.risk(becoming: to))
        case (.array(let from), .array(let to)), (.dictionary(let from), .dictionary(let to)):
            return max(nilRisk, risk(from: from, to: to))
        case (.enumeration(let from), .enumeration(let to)) where enums.newNames[from] == to: return nilRisk
        case (.structure(let from), .structure(let to)) where structs.newNames[from] == to: return nilRisk
        case (.external(let from), .external(let to)) where from == to: return nilRisk
        default: return .destructive
        }
    }
}

extension ScalarType {
    fileprivate func risk(becoming other: ScalarType) -> Risk {
        if self == other { return .safe }
        guard isNumber, other.isNumber else { return .destructive }
        guard let range = integerRange else {
            return isFloatingPoint && (other == .double || other == .timeInterval) ? .safe : .conditional
        }
        let limit: Int64 = other == .float ? 1 << 24 : 1 << 53
        let exact: ClosedRange<Int64> = other.integerRange ?? (other == .decimal ? range : -limit...limit)
        return exact.contains(range.lowerBound) && exact.contains(range.upperBound) ? .safe : .conditional
    }
}

extension Bounds {
    /// Whether every value within `other` is within these too.
    package func admits(_ other: Bounds) -> Bool {
        func holds(_ mine: String?, _ theirs: String?, _ order: (DecimalText, DecimalText) -> Bool) -> Bool {
            guard let limit = mine.flatMap({ DecimalText($0) }) else { return true }
            return theirs.flatMap { DecimalText($0) }.map { order(limit, $0) } ?? false
        }
        return holds(min, other.min, <=) && holds(max, other.max, >=) && minLength ?? 0 <= other.minLength ?? 0
            && maxLength ?? .max >= other.maxLength ?? .max
    }

    fileprivate var spelling: String {
        let parts: [String?] = [
            min.map { "min \($0)" }, max.map { "max \($0)" }, minLength.map { "minLength \($0)" },
            maxLength.map { "maxLength \($0)" },
        ]
        return isEmpty ? "none" : parts.compactMap { $0 }.joined(separator: ", ")
    }
}

extension Attribute {
    /// Whether there is nothing to give an object that has no value for it yet.
    package var lacksInitialValue: Bool { !type.isOptional && defaultValue == nil }

    /// Whether the default may be out of bounds, which can be known of any other.
    fileprivate var mayBreakBounds: Bool { defaultValue == .now && !bounds.isEmpty }

    fileprivate var defaultSpelling: String {
        switch defaultValue {
        case nil: "none"
        case .now: "now"
        case .random: type.scalar == .string ? DefaultValue.newUUIDText : "random"
        case .constant(let json): json.text
        }
    }
}

// Attributes and the fields of structs are judged alike.
extension SchemaDiff {
    func addition(
        _ kind: SchemaChange.Kind, of attribute: Attribute, _ subject: SchemaChange.Subject, scope: String = ""
    ) -> SchemaChange {
        let isLacking: Bool = attribute.lacksInitialValue
        var change: SchemaChange = SchemaChange(
            kind, subject, isLacking || attribute.mayBreakBounds ? .conditional : .safe, breaksSource: isLacking,
            "\(subject) is added\(scope) as \(attribute.type.spelling)"
                + (isLacking ? ", with no default for the objects that exist" : ""))
        change.needsValue = isLacking
        return change
    }

    func valueChanges(from before: Attribute, to after: Attribute, _ subject: SchemaChange.Subject) -> [SchemaChange] {
        var found: [SchemaChange] = []
        if before.isSetOnUpdate != after.isSetOnUpdate {
            let tense: String = after.isSetOnUpdate ? "now" : "no longer"
            found.append(SchemaChange(.onUpdateChanged, subject, "\(subject) is \(tense) set when its row changes"))
        }
        if before.ignoring != after.ignoring {
            let effect: String = after.ignoring.map { "ignoring " + $0.words.joined(separator: " and ") } ?? "exactly"
            found.append(SchemaChange(.ignoringChanged, subject, "\(subject) is now compared and sorted \(effect)"))
        }
        let risk: Risk = matching.risk(from: before.type.unwrapped, to: after.type.unwrapped)
        if risk != .safe || matching.translate(before.type.unwrapped) != after.type.unwrapped {
            let effect: String =
                switch risk {
                case .safe: ""
                case .conditional: ", which every value must fit exactly"
                case .destructive: ", which discards its values unless a migration sets them"
                }
            let isAlias: Bool = Set([before, after].map(\.type.scalar)) == [.double, .timeInterval]
            var change: SchemaChange = SchemaChange(
                .typeChanged, subject, risk, breaksSource: !isAlias,
                "\(subject) changes from \(before.type.spelling) to \(after.type.spelling)\(effect)")
            change.needsValue = risk == .destructive && after.lacksInitialValue
            found.append(change)
            if risk == .destructive { return found }
        }
        if before.type.isOptional != after.type.isOptional {
            var change: SchemaChange = optionalityChange(subject, isRequired: before.type.isOptional)
            if before.type.isOptional, after.defaultValue != nil {
                let isKey: Bool = new.isUniqueKey(subject) && after.defaultValue != .random
                change.risk = isKey || after.mayBreakBounds ? .conditional : .safe
                change.summary =
                    "\(subject) becomes required, and its default replaces nil"
                    + (isKey ? ", which must stay unique" : "")
            }
            found.append(change)
        }
        if before.defaultValue != after.defaultValue {
            found.append(
                SchemaChange(
                    .defaultChanged, subject, breaksSource: after.lacksInitialValue,
                    "the default of \(subject) changes from \(before.defaultSpelling) to \(after.defaultSpelling)"))
        }
        // A Float's bounds are rounded to a Float, so the same text is another limit for a Double.
        let isRounded: Bool = before.type.scalar == .float && after.type.scalar != .float && !after.bounds.isEmpty
        let isSame: Bool = before.bounds.admits(after.bounds) && after.bounds.admits(before.bounds)
        // The same limit is written 1 for an integer and 1.0 for a Double.
        if isRounded || (before.bounds != after.bounds && !(isSame && before.type != after.type)) {
            found.append(
                SchemaChange(
                    .boundsChanged, subject, after.bounds.admits(before.bounds) && !isRounded ? .safe : .conditional,
                    "the bounds of \(subject) change from \(before.bounds.spelling) to \(after.bounds.spelling)"))
        }
        return found
    }

    func optionalityChange(_ subject: SchemaChange.Subject, isRequired: Bool) -> SchemaChange {
        isRequired
            ? SchemaChange(
                .madeRequired, subject, .conditional, breaksSource: true,
                "\(subject) becomes required, so no object may hold nil")
            : SchemaChange(.madeOptional, subject, breaksSource: true, "\(subject) becomes optional")
    }
}

extension SchemaIndex {
    /// Whether a unique constraint covers a property, for any entity that has it.
    package func isUniqueKey(_ subject: SchemaChange.Subject) -> Bool {
        subject.section == .entities
            && family(of: subject.name).contains { $0.uniques.contains { $0.contains(subject.member ?? "") } }
    }
}
