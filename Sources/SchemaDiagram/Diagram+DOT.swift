import SchemaIR

extension Diagram {
    var dot: [String] {
        var text: [String] = [
            "digraph Schema {",
            "    graph [nodesep=0.7, ranksep=0.9, pad=0.2];",
            "    node [shape=plain, fontname=\"Helvetica\", fontsize=12];",
            "    edge [fontname=\"Helvetica\", fontsize=10, color=\"#555555\"];",
        ]
        for box in boxes {
            let title: String =
                box.isAbstract ? "<i>\(escaped(box.title)) (abstract)</i>" : "<b>\(escaped(box.title))</b>"
            let rows: String = box.rows.map { escaped($0) + "<br align=\"left\"/>" }.joined()
            let (border, color): (Int, String) = box.isCentre ? (2, Box.centreColor) : (0, "#e8eef7")
            text.append(
                "    \"\(box.id)\" [label=<<table border=\"\(border)\" cellborder=\"1\" cellspacing=\"0\" cellpadding=\"6\">"
                    + "<tr><td bgcolor=\"\(color)\">\(title)</td></tr>"
                    + (rows.isEmpty ? "" : "<tr><td align=\"left\">\(rows)</td></tr>") + "</table>>];")
        }
        text += inheritance.map { "    \"\($0.parent)\" -> \"\($0.child)\" [dir=back, arrowtail=empty];" }
        text += lines.filter { $0.from != $0.to }.map { edge([$0]) }
        // Graphviz draws each further loop through the labels of those inside it, so a box has one loop for all.
        text += loops.map(edge)
        return text + ["}"]
    }

    /// One edge for lines that have the same ends. Counts go in its label, since Graphviz keeps no room for them at the ends.
    private func edge(_ lines: [Line]) -> String {
        let isOneWay: Bool = lines.allSatisfy { $0.backward == nil }
        let paragraphs: [[String]] = lines.map { line in
            line.sides.map { label(of: $0, remark: line.backward == nil && !isOneWay ? ", one-way" : "") }
        }
        let text: String = paragraphs.joined(separator: [""]).map { " \($0) <br align=\"left\"/>" }.joined()
        let tail: Mark? = Mark(strongestOf: lines.map(\.forward))
        let head: Mark? = Mark(strongestOf: lines.compactMap(\.backward))
        var attributes: [String] = ["arrowhead=\(isOneWay ? "vee" : head?.shape ?? "none")"]
        if let tail { attributes += ["dir=both", "arrowtail=\(tail.shape)"] }
        if let first = tail ?? head, let last = head ?? tail {
            attributes += ["penwidth=2", "color=\"\(first.color)\(first == last ? "" : ";0.5:" + last.color)\""]
        }
        return
            "    \"\(lines[0].from)\" -> \"\(lines[0].to)\" [\(attributes.joined(separator: ", ")), label=<\(text)>];"
    }

    private func label(of side: Side, remark: String) -> String {
        let text: String = escaped(side.labelWithCount + remark)
        return Mark(strongestOf: [side]).map { "<font color=\"\($0.color)\"><b>\(text)</b></font>" } ?? text
    }

    /// Graphviz reads `\N` and its like even in an HTML label, and after it has decoded the entities.
    private func escaped(_ text: String) -> String {
        text.unicodeScalars.map { $0 == "\\" ? "\\\\" : String($0) }.joined()
            .replacingPunctuation(except: " .,_:?()\\", opening: "&#")
    }
}

/// How a delete rule stands out: by shape as well as by colour, for print and for those who do not see colours.
private enum Mark {
    case cascade, deny

    init?(strongestOf sides: [Diagram.Side]) {
        guard sides.contains(where: \.standsOut) else { return nil }
        self = sides.contains { $0.rule == .cascade } ? .cascade : .deny
    }

    var shape: String { self == .cascade ? "diamond" : "odiamond" }
    var color: String { self == .cascade ? "#c62828" : "#1565c0" }
}
