import SchemaIR

/// Carries stored values to a type that can hold them: another kind of number, or the same enum or struct changed.
package struct ValueConversion {
    let matching: SchemaMatching
    package let from: ValueType
    package let to: ValueType

    package init(matching: SchemaMatching, from: ValueType, to: ValueType) {
        self.matching = matching
        self.from = from
        self.to = to
    }

    /// Whether any value is stored differently afterwards.
    package var rewrites: Bool {
        var seen: Set<String> = []
        return rewrites(from, to, seen: &seen)
    }

    private func rewrites(_ from: ValueType, _ to: ValueType, seen: inout Set<String>) -> Bool {
        switch (from.leaf, to.leaf) {
        case (.scalar(let before), .scalar(let after)):
            return from.leaf.storageClass != to.leaf.storageClass || (before == .float) != (after == .float)
        case (.enumeration(let name), _): return matching.cases(of: name).newNames.contains { $0 != $1 }
        case (.structure(let name), _) where seen.insert(name).inserted:
            return matching.fields(of: name).contains { before, after in
                guard let before, let after else { return before != nil || after?.defaultValue != nil }
                return before.name != after.name || matching.risk(from: before.type, to: after.type) == .destructive
                    || after.replacesNil(of: before) || rewrites(before.type, after.type, seen: &seen)
            }
        default: return false
        }
    }

    /// A function that gives the new value, or nil where a number would change. What is no valid old value passes
    /// through as it is, so that it is not lost and the checks can report it.
    package func converter() -> (SQLValue) -> SQLValue? {
        var tables: Tables = Tables()
        for type in matching.old.namedTypes(within: from) {
            if case .enumeration(let name) = type { tables.cases[name] = matching.cases(of: name) }
            if case .structure(let name) = type { tables.fields[name] = matching.fields(of: name) }
        }
        return { [tables] value in
            guard from.isStructured else { return convert(value, from: from, to: to, tables) }
            guard let json = from.json(of: value), value != .null else { return value }
            return convert(json, from: from, to: to, tables).map { .text($0.text) }
        }
    }

    private struct Tables {
        var cases: [String: NameMap] = [:]
        var fields: [String: [(old: Attribute?, new: Attribute?)]] = [:]
    }

    private func convert(_ value: SQLValue, from: ValueType, to: ValueType, _ tables: Tables) -> SQLValue? {
        if case .enumeration(let name) = from.unwrapped, let text = value.text {
            return .text(tables.cases[name]?.translate(text) ?? text)
        }
        guard let before = from.scalar, let after = to.scalar, before != after else { return value }
        return after.exactly(value, isFloat: before == .float)
    }

    private func convert(_ json: JSON, from: ValueType, to: ValueType, _ tables: Tables) -> JSON? {
        switch (json, from.unwrapped, to.unwrapped) {
        case (.array(let elements), .array(let before), .array(let after)):
            let converted: [JSON] = elements.compactMap { convert($0, from: before, to: after, tables) }
            return converted.count == elements.count ? .array(converted) : nil
        case (.object(let members), .dictionary(let before), .dictionary(let after)):
            let converted: [JSON.Member] = members.compactMap { member in
                convert(member.value, from: before, to: after, tables).map { JSON.Member(member.key, $0) }
            }
            return converted.count == members.count ? .object(converted) : nil
        case (.object, .structure(let name), _):
            var members: [JSON.Member] = []
            for case (let before, let after?) in tables.fields[name] ?? [] {
                var value: JSON? = after.initialValue
                if let before, matching.risk(from: before.type, to: after.type) != .destructive {
                    value = convert(json[before.name] ?? .null, from: before.type, to: after.type, tables)
                    if value == .null, after.replacesNil(of: before) { value = after.initialValue }
                }
                guard let value else { return nil }
                if value != .null { members.append(JSON.Member(after.name, value)) }
            }
            return .object(members.sorted(on: \.key))
        default:
            guard !from.isStructured, from.scalar == nil || from.scalar != to.scalar,
                let value = from.columnValue(of: json)
            else { return json }
            return convert(value, from: from, to: to, tables).flatMap(to.json(of:))
        }
    }
}

extension Attribute {
    /// Whether it has become required, with a default that takes the place of nil.
    package func replacesNil(of former: Attribute) -> Bool {
        former.type.isOptional && !type.isOptional && defaultValue != nil
    }

    /// What a field holds in a stored struct that did not have it.
    package var initialValue: JSON {
        switch defaultValue {
        case nil: .null
        case .constant(let json): json
        case .now: .number(String(Date().timeIntervalSinceReferenceDate))
        case .random: .string(UUID().uuidString)
        }
    }
}

extension ScalarType {
    /// The same number as this type stores it, or nil if it cannot. A Decimal and a binary fraction are the same
    /// number when they print alike. The ranges of the integer types are left to the checks.
    package func exactly(_ value: SQLValue, isFloat: Bool = false) -> SQLValue? {
        if self == .decimal {
            let text: String? =
                switch value {
                case .integer(let integer): String(integer)
                case .real(let real): isFloat ? String(Float(real)) : String(real)
                default: value.text
                }
            guard let text else { return value }
            return DecimalText(text).flatMap { $0.decimal == nil ? nil : .text($0.description) }
        }
        let real: Double?
        switch value {
        case .null, .blob: return value
        case .integer where !isFloatingPoint: return value
        case .real(let number) where !isFloatingPoint: return Int64(exactly: number).map(SQLValue.integer)
        case .text(let text) where !isFloatingPoint: return Int64(text).map(SQLValue.integer)
        case .integer(let integer): real = Double(exactly: integer)
        case .real(let number): real = number
        case .text(let text):
            let printed: String? = self == .float ? Float(text).map { String($0) } : Double(text).map { String($0) }
            guard printed.flatMap({ DecimalText($0) }) == DecimalText(text) else { return nil }
            real = self == .float ? Float(text).map(Double.init) : Double(text)
        }
        return real.flatMap { self != .float || Double(Float($0)) == $0 ? .real($0) : nil }
    }
}
