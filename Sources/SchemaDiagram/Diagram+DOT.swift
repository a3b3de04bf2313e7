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
            text.append(
                "    \"\(box.id)\" [label=<<table border=\"0\" cellborder=\"1\" cellspacing=\"0\" cellpadding=\"6\">"
                    + "<tr><td bgcolor=\"#e8eef7\">\(title)</td></tr>"
                    + (rows.isEmpty ? "" : "<tr><td align=\"left\">\(rows)</td></tr>") + "</table>>];")
        }
        text += inheritance.map { "    \"\($0.parent)\" -> \"\($0.child)\" [dir=back, arrowtail=empty];" }
        text += lines.filter { $0.from != $0.to }.map { edge([$0]) }
        // Graphviz draws each further loop through the labels of those inside it, so a box has one loop for all.
        let loops: [String: [Line]] = Dictionary(grouping: lines.filter { $0.from == $0.to }, by: \.from)
        text += boxes.compactMap { loops[$0.id].map(edge) }
        return text + ["}"]
    }

    /// One edge for lines that have the same ends. Counts go in its label, since Graphviz keeps no room for them at the ends.
    private func edge(_ lines: [Line]) -> String {
        let isOneWay: Bool = lines.allSatisfy(\.isOneWay)
        let paragraphs: [[String]] = lines.map { line in
            zip(line.labels, [line.toCount, line.fromCount]).map {
                "\($0) [\($1)]" + (line.isOneWay && !isOneWay ? ", one-way" : "")
            }
        }
        let label: String = paragraphs.joined(separator: [""]).map { " \(escaped($0)) <br align=\"left\"/>" }.joined()
        return
            "    \"\(lines[0].from)\" -> \"\(lines[0].to)\" [arrowhead=\(isOneWay ? "vee" : "none"), label=<\(label)>];"
    }

    /// Graphviz reads `\N` and its like even in an HTML label, and after it has decoded the entities.
    private func escaped(_ text: String) -> String {
        text.unicodeScalars.map { $0 == "\\" ? "\\\\" : String($0) }.joined()
            .replacingPunctuation(except: " .,_:?()\\", opening: "&#")
    }
}
