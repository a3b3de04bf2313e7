import SchemaCompiler
import SchemaIR

/// Writes defaults and bounds as a schema spells them.
struct ValueWriter {
    let index: SchemaIndex

    func text(of value: DefaultValue, as type: ValueType) -> String {
        switch value {
        case .now: "now"
        case .random: type.scalar == .string ? DefaultValue.newUUIDText : "random"
        case .constant(let json): text(of: json, as: type)
        }
    }

    func text(of value: JSON, as type: ValueType) -> String {
        switch (value, type.unwrapped) {
        case (.string(let text), _): return YAMLText.scalar(text)
        case (.number(let digits), .scalar(.date)): return Double(digits).flatMap(DateText.text).map(date) ?? digits
        case (.number(let digits), _): return digits.hasSuffix(".0") ? String(digits.dropLast(2)) : digits
        case (.array(let elements), .array(let element)):
            return YAMLText.list(elements.map { text(of: $0, as: element) })
        case (.object(let members), .dictionary(let element)):
            return YAMLText.mapping(members.map { ($0.key, text(of: $0.value, as: element)) })
        case (.object, .structure(let name)):
            // A field that is left out takes its own default, so a nil must be written where there is one.
            let fields: [Attribute] = (index.structs[name]?.fields ?? []).filter {
                value[$0.name] != nil || $0.defaultValue != nil
            }
            return YAMLText.mapping(fields.map { ($0.name, text(of: value[$0.name] ?? .null, as: $0.type)) })
        default: return value.text
        }
    }

    /// Before libyaml 0.2.2, a colon inside brackets needs quotes.
    private func date(_ text: String) -> String { text.contains(":") ? YAMLText.quoted(text) : text }
}
