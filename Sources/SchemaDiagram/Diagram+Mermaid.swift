import SchemaIR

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
        text += lines.map(relation)
        return text + boxes.filter(\.isCentre).map { "    style \($0.id) stroke-width:4px" }
    }

    /// A class diagram cannot colour one line, so a cascade or a deny stands out by its diamond and by bold text.
    private func relation(_ line: Line) -> String {
        func mark(_ side: Side) -> String { side.rule == .cascade ? "*" : side.rule == .deny ? "o" : "" }
        let arrow: String = mark(line.forward) + "--" + (line.backward.map(mark) ?? ">")
        let labels: [String] = line.sides.map { side in
            let label: String = escaped(side.label, keeping: "()")
            return side.standsOut ? "<b>\(label)</b>" : label
        }
        return "    \(line.from) \"\(line.backward?.count ?? "*")\" \(arrow) \"\(line.forward.count)\" \(line.to) : "
            + labels.joined(separator: "<br>")
    }

    private func escaped(_ text: String, keeping kept: String = "") -> String {
        // Mermaid reads "direction TB" as a statement wherever in a line it stands.
        let spacing: String = text.split(separator: " ").contains { $0.hasSuffix("direction") } ? "" : " "
        return text.replacingPunctuation(except: ".,_" + spacing + kept, opening: "#")
    }
}
