extension Diagram {
    var dot: [String] {
        var text: [String] = [
            "digraph Schema {",
            "    graph [nodesep=0.7, ranksep=0.9, pad=0.2];",
            "    node [shape=plain, fontname=\"Helvetica\", fontsize=12];",
            "    edge [fontname=\"Helvetica\", fontsize=10, color=\"#555555\", labeldistance=2, labelangle=35];",
        ]
        for box in boxes {
            let title: String =
                box.isAbstract ? "<i>\(escaped(box.title)) (abstract)</i>" : "<b>\(escaped(box.title))</b>"
            let rows: String = box.rows.map { escaped($0) + "<br align=\"left\"/>" }.joined()
            text.append(
                "    \"\(box.id)\" [label=<<table border=\"0\" cellborder=\"1\" cellspacing=\"0\" cellpadding=\"6\">"
                    + "<tr><td bgcolor=\"#e8eef7\">\(title)</td></tr>"
                    + (rows.isEmpty ? "" : "<tr><td align=\"left\">\(rows)</td></tr>") + "</table>>];")
        }
        text += inheritance.map { "    \"\($0.parent)\" -> \"\($0.child)\" [dir=back, arrowtail=empty];" }
        text += lines.map { line in
            let label: String = line.labels.map { " \(escaped($0)) <br align=\"left\"/>" }.joined()
            return "    \"\(line.from)\" -> \"\(line.to)\" [arrowhead=\(line.isOneWay ? "vee" : "none"), "
                + "taillabel=\"\(line.fromCount)\", headlabel=\"\(line.toCount)\", label=<\(label)>];"
        }
        return text + ["}"]
    }

    /// Graphviz reads `\N` and its like even in an HTML label, and after it has decoded the entities.
    private func escaped(_ text: String) -> String {
        text.unicodeScalars.map { $0 == "\\" ? "\\\\" : String($0) }.joined()
            .replacingPunctuation(except: " .,_:?()\\", opening: "&#")
    }
}
