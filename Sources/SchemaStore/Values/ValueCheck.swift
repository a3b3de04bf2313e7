import SchemaIR

/// Why a value does not belong in an attribute. It never repeats the value, which may be private.
package struct ValueProblem: Equatable, Sendable {
    /// The schema key that the value breaks: `type`, `required`, `min`, `max`, `minLength` or `maxLength`.
    package var rule: String
    /// Completes a sentence that begins with the attribute's name.
    package var explanation: String

    package init(rule: String = "type", _ explanation: String) {
        self.rule = rule
        self.explanation = explanation
    }
}

// Saves, migrations and integrity checks all judge values here, so that they cannot disagree.
extension SchemaIndex {
    /// Judges a column value by the attribute's type and bounds, and by those of the struct fields inside it.
    package func problem(with value: SQLValue, for attribute: Attribute) -> ValueProblem? {
        guard attribute.type.isStructured, case .text(let text) = value else {
            return typeProblem(with: value, as: attribute.type) ?? attribute.boundsProblem(with: value)
        }
        do {
            return problem(with: try JSON(parsing: text), as: attribute.type, bounds: attribute.bounds)
        } catch {
            return ValueProblem("holds \(error)")
        }
    }

    /// Judges a column value by a scalar or enum type alone.
    package func typeProblem(with value: SQLValue, as type: ValueType) -> ValueProblem? {
        let fits: Bool
        switch (value, type.unwrapped) {
        case (.null, _): return type.isOptional ? nil : ValueProblem(rule: "required", "is nil, but is required")
        case (.integer(let integer), .scalar(let scalar)):
            fits = (scalar == .bool ? 0...1 : scalar.integerRange)?.contains(integer) ?? false
        case (.real(let real), _) where real.isNaN: return ValueProblem("is NaN, which SQLite cannot store")
        case (.real(let real), .scalar(.float)): fits = Double(Float(real)) == real
        case (.real, _): fits = type.storageClass == .real
        case (.text, .scalar(.string)), (.blob, .scalar(.data)): fits = true
        case (.text(let text), .scalar(.decimal)): fits = DecimalText(text)?.decimal != nil
        case (.text(let text), .scalar(.uuid)): fits = UUID(uuidString: text)?.uuidString == text
        case (.text(let text), .scalar(.url)): fits = URL(string: text)?.absoluteString == text
        case (.text(let text), .enumeration(let name)): fits = enums[name]?.cases.contains { $0.name == text } ?? false
        default: fits = false
        }
        return fits ? nil : ValueProblem("is not a valid \(type.unwrapped.spelling)")
    }

    private func problem(with json: JSON, as type: ValueType, bounds: Bounds = Bounds()) -> ValueProblem? {
        switch (json, type.unwrapped) {
        case (_, .external): return nil
        case (.array(let elements), .array(let element)):
            return bounds.problem(withLength: elements.count)
                ?? elements.lazy.compactMap { self.problem(with: $0, as: element) }.first?.inside("an element")
        case (.object(let members), .dictionary(let value)):
            return bounds.problem(withLength: members.count)
                ?? members.lazy.compactMap { self.problem(with: $0.value, as: value) }.first?.inside("a value")
        case (.object, .structure(let name)):
            for field in structs[name]?.fields ?? [] {
                if let problem = problem(with: json[field.name] ?? .null, as: field.type, bounds: field.bounds) {
                    return problem.inside("a field '\(field.name)'")
                }
            }
            return nil
        default:
            guard let value = type.columnValue(of: json) else {
                return ValueProblem("is not a valid \(type.unwrapped.spelling)")
            }
            return typeProblem(with: value, as: type) ?? bounds.problem(with: value, of: type)
        }
    }
}

extension ValueProblem {
    fileprivate func inside(_ part: String) -> ValueProblem {
        ValueProblem(rule: rule, "has \(part) that \(explanation)")
    }
}

extension Attribute {
    /// Judges a scalar column value by the bounds alone.
    package func boundsProblem(with value: SQLValue) -> ValueProblem? { bounds.problem(with: value, of: type) }
}

extension Bounds {
    fileprivate func problem(with value: SQLValue, of type: ValueType) -> ValueProblem? {
        if isEmpty { return nil }
        switch value {
        case .null: return nil
        case .integer(let integer): return problem(with: integer, of: type) { Int64($0) }
        case .real(let real):
            return problem(with: real, of: type) { type.scalar == .float ? Float($0).map(Double.init) : Double($0) }
        case .text(let text) where type.scalar == .decimal:
            return DecimalText(text).flatMap { problem(with: $0, of: type) { DecimalText($0) } }
        case .text(let text): return problem(withLength: text.count)
        case .blob(let bytes): return problem(withLength: bytes.count)
        }
    }

    private func problem<Number: Comparable>(with number: Number, of type: ValueType, read: (String) -> Number?)
        -> ValueProblem?
    {
        func shown(_ bound: String) -> String {
            type.scalar == .date ? Double(bound).flatMap(DateText.text) ?? bound : bound
        }
        if let min, let limit = read(min), number < limit {
            return ValueProblem(rule: "min", "is below its min of \(shown(min))")
        }
        if let max, let limit = read(max), number > limit {
            return ValueProblem(rule: "max", "is above its max of \(shown(max))")
        }
        return nil
    }

    fileprivate func problem(withLength length: Int) -> ValueProblem? {
        if let minLength, length < minLength {
            return ValueProblem(rule: "minLength", "has length \(length), below its minLength of \(minLength)")
        }
        if let maxLength, length > maxLength {
            return ValueProblem(rule: "maxLength", "has length \(length), above its maxLength of \(maxLength)")
        }
        return nil
    }
}
