extension Diagram {
    /// A class diagram, since Mermaid's entity diagrams cannot show inheritance or exact counts.
    var mermaid: [String] {
        var text: [String] = ["classDiagram"]
        for box in boxes {
            let head: String = "    class \(box.id)" + (box.id == box.title ? "" : "[\"\(escaped(box.title))\"]")
            // Parentheses would turn a row into a method.
            let rows: [String] =
                (box.isAbstract ? ["<<abstract>>"] : []) + box.rows.map { escaped($0, keeping: ":?[]") }
            text += rows.isEmpty ? [head] : [head + " {"] + rows.map { "        " + $0 } + ["    }"]
        }
        text += inheritance.map { "    \($0.parent) <|-- \($0.child)" }
        text += lines.map { line in
            "    \(line.from) \"\(line.fromCount)\" \(line.isOneWay ? "-->" : "--") \"\(line.toCount)\" \(line.to) : "
                + line.labels.map { escaped($0, keeping: "()") }.joined(separator: "<br>")
        }
        return text
    }

    private func escaped(_ text: String, keeping kept: String = "") -> String {
        // Mermaid reads "direction TB" as a statement wherever in a line it stands.
        let spacing: String = text.split(separator: " ").contains { $0.hasSuffix("direction") } ? "" : " "
        return text.replacingPunctuation(except: ".,_" + spacing + kept, opening: "#")
    }
}
