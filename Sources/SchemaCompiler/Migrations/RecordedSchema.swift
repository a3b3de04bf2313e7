import SchemaIR

/// The form in which a migration file holds a schema: its JSON, with a line for each enum, struct and entity.
/// The schema after the step gives only the names of the declarations that are as they were.
enum RecordedSchema {
    private static let sections: [String] = ["enums", "structs", "entities"]

    static func lines(of schema: Schema, over base: Schema? = nil) -> [String] {
        let before: JSON? = base?.json(.recorded)
        let members: [JSON.Member] = schema.json(.recorded).members ?? []
        var lines: [String] = [String(JSON.object(members.filter { !sections.contains($0.key) }).text.dropLast())]
        for section in members where sections.contains(section.key) {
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

    /// Reads the schemas before and after a step, or reports why it cannot. For one schema, give its key twice.
    static func step(
        in file: YAMLMapping, keys: (from: String, to: String), at position: SourcePosition,
        rule: Rule = .migrationInvalid,
        log: DiagnosticLog
    ) -> (from: Schema, to: Schema)? {
        var key: String = keys.from
        do {
            let before: JSON = try JSON(parsing: file[key]?.text ?? "")
            let from: Schema = try Schema(json: before)
            if keys.to == key { return (from, from) }
            key = keys.to
            return (from, try Schema(json: expand(JSON(parsing: file[key]?.text ?? ""), over: before)))
        } catch {
            guard file[key] != nil || !file.hasStrayContent else { return nil }
            log.report(
                rule, "the schema recorded under '\(key)' is \(file[key] == nil ? "missing" : "damaged: \(error)")",
                at: file[key]?.position ?? position,
                fix: "restore it from version control; only schemagen's own commands should write it")
            return nil
        }
    }

    /// Puts the earlier schema's declarations in the places of their names.
    private static func expand(_ json: JSON, over base: JSON) -> JSON {
        .object(
            (json.members ?? []).map { member in
                guard sections.contains(member.key), let elements = member.value.elements else { return member }
                let known: [JSON?: JSON] = Dictionary((base[member.key]?.elements ?? []).map { ($0["name"], $0) }) {
                    $1
                }
                return JSON.Member(member.key, .array(elements.map { known[$0] ?? $0 }))
            })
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
