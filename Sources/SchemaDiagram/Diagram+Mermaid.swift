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
        text += lines.filter { $0.from != $0.to }.map(relation)
        text += loops.map(note)
        // Mermaid cannot parse a style whose first property has a hyphen.
        return text
            + boxes.filter(\.isCentre).map { "    style \($0.id) fill:\(Box.centreColor),color:#000,stroke-width:3px" }
    }

    /// A class diagram cannot colour one line, so a cascade or a deny stands out by its diamond and by bold text.
    private func relation(_ line: Line) -> String {
        func mark(_ side: Side) -> String { side.rule == .cascade ? "*" : side.rule == .deny ? "o" : "" }
        let arrow: String = mark(line.forward) + "--" + (line.backward.map(mark) ?? ">")
        let ends: String = "\"\(line.backward?.count ?? "*")\" \(arrow) \"\(line.forward.count)\""
        let labels: [String] = line.sides.map { label($0.label, of: $0) }
        return "    \(line.from) \(ends) \(line.to) : \(labels.joined(separator: "<br>"))"
    }

    /// Mermaid draws only the last of a box's loops, and puts its label under those of other lines. A note gets its own room.
    private func note(on loops: [Line]) -> String {
        let labels: [String] = loops.flatMap { line in
            line.sides.map { label($0.labelWithCount + (line.backward == nil ? ", one-way" : ""), of: $0) }
        }
        // A note is decoded before it is read. Inside a block of HTML it is not Markdown, and a tag after each `$` and
        // `:` keeps it from being a formula or an icon.
        let text: String = labels.joined(separator: "<br>").replacing("#36;", with: "#36;<wbr>")
            .replacing("#58;", with: "#58;<wbr>")
        return "    note for \(loops[0].from) \"<div>To itself<br>\(text)</div>\""
    }

    private func label(_ text: String, of side: Side) -> String {
        let label: String = escaped(text, keeping: "()")
        return side.standsOut ? "<b>\(label)</b>" : label
    }

    private func escaped(_ text: String, keeping kept: String = "") -> String {
        // Mermaid reads "direction TB" as a statement wherever in a line it stands.
        let spacing: String = text.split(separator: " ").contains { $0.hasSuffix("direction") } ? "" : " "
        // It reads Markdown too, in which an underscore starts emphasis unless it follows a letter or a digit.
        let startsEmphasis: Bool = zip(" " + text, text).contains { $1 == "_" && !$0.isLetter && !$0.isNumber }
        return text.replacingPunctuation(except: ".," + spacing + (startsEmphasis ? "" : "_") + kept, opening: "#")
    }
}
