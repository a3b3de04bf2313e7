import SchemaCompiler
import SchemaIR

/// The form in which a migration file holds a schema: its JSON, with a line for each enum, struct and entity.
/// The schema after the step gives only the names of the declarations that are as they were.
enum RecordedSchema {
    static func lines(of schema: Schema, over base: Schema? = nil) -> [String] {
        let before: JSON? = base?.json(.recorded)
        let members: [JSON.Member] = schema.json(.recorded).members ?? []
        var lines: [String] = [
            String(JSON.object(members.filter { !Schema.sections.contains($0.key) }).text.dropLast())
        ]
        for section in members where Schema.sections.contains(section.key) {
            let known: Set<String> = Set((before?[section.key]?.elements ?? []).map(\.text).map(digest(of:)))
            var (kept, changed): ([String], [String]) = ([], [])
            for element in section.value.elements ?? [] {
                let text: String = element.text
                if known.contains(digest(of: text)) {
                    kept.append(element["name"]?.text ?? "")
                } else {
                    changed.append(text)
                }
            }
            let items: [String] = (kept.isEmpty ? [] : [kept.joined(separator: ",")]) + changed
            lines[lines.count - 1] += ","
            lines.append("\"\(section.key)\":[")
            lines += items.enumerated().map { " " + $1 + ($0 == items.count - 1 ? "]" : ",") }
        }
        lines[lines.count - 1] += "}"
        return lines.map(escapingForYAML)
    }

    /// JSON leaves bare some characters that YAML refuses, or takes for line breaks.
    private static func escapingForYAML(_ line: String) -> String {
        guard line.containsByte(where: { $0 >= 0x7F }) else { return line }
        return line.unicodeScalars.map { scalar in
            scalar.value < 0x7F
                ? String(scalar) : String(YAMLText.quoted(String(scalar)).unicodeScalars.dropFirst().dropLast())
        }
        .joined()
    }
}
