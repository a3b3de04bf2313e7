/// Writes the recorded JSON of many schemas that share most of their entities, and encodes each of those once.
package final class RecordedTexts {
    /// It holds each entity, so that no other can take its address.
    private var known: [ObjectIdentifier: (entity: Entity, text: String)] = [:]

    package init() {}

    package func text(of entity: Entity) -> String {
        if let found = known[entity.address] { return found.text }
        let text: String = Schema(name: "", entities: [entity]).json(.recorded)["entities"]?.elements?.first?.text ?? ""
        known[entity.address] = (entity, text)
        return text
    }

    /// The text of `json(.recorded)`. With a base, a bare name stands for each declaration that is the same there.
    package func text(of schema: Schema, over base: Schema? = nil) -> String {
        var text: String = String(schema.settings(.recorded).text.dropLast())
        let former: [[(name: String, text: String)]] = base.map(sections) ?? [[], [], []]
        for (offset, items) in sections(of: schema).enumerated() where !items.isEmpty {
            var texts: [String: String] = [:]
            for item in former[offset] { texts[item.name] = item.text }
            let parts: [String] = items.map { item in
                // Swift calls some texts equal whose bytes differ, and so whose fingerprints do.
                let isKept: Bool =
                    texts[item.name] == item.text
                    && (!item.text.containsByte { $0 >= 0x80 } || texts[item.name].map(digest) == digest(of: item.text))
                return isKept ? JSON.string(item.name).text : item.text
            }
            text += ",\"\(Schema.sections[offset])\":[\(parts.joined(separator: ","))]"
        }
        return text + "}"
    }

    private func sections(of schema: Schema) -> [[(name: String, text: String)]] {
        let types: JSON = Schema(name: "", enums: schema.enums, structs: schema.structs).json(.recorded)
        var sections: [[(name: String, text: String)]] = []
        for key in Schema.sections.dropLast() {
            let elements: [JSON] = types[key]?.elements ?? []
            sections.append(elements.map { (name: $0["name"]?.string ?? "", text: $0.text) })
        }
        sections.append(schema.entities.sortedByName().map { (name: $0.name, text: text(of: $0)) })
        return sections
    }
}
