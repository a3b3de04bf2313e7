import SchemaIR

/// The languages that a diagram can be written in.
package enum DiagramFormat: String, CaseIterable, Sendable {
    case mermaid, dot

    /// One diagram of all the schemas' entities, cardinalities and delete rules.
    package func render(_ schemas: [Schema]) -> String {
        let diagram: Diagram = Diagram(schemas)
        return (self == .mermaid ? diagram.mermaid : diagram.dot).joined(separator: "\n") + "\n"
    }
}

/// What is drawn, in any format. All its text is the user's, and each format escapes it.
struct Diagram {
    struct Box {
        /// ASCII letters, digits and `_`, and a keyword in neither format.
        let id: String
        let title: String
        let isAbstract: Bool
        let rows: [String]
    }

    struct Line {
        let from: String
        let to: String
        /// How many objects stand at each end, for one at the other.
        let fromCount: String
        let toCount: String
        let isOneWay: Bool
        /// One for each side: its name and its delete rule.
        let labels: [String]
    }

    private(set) var boxes: [Box] = []
    private(set) var lines: [Line] = []
    private(set) var inheritance: [(parent: String, child: String)] = []

    init(_ schemas: [Schema]) {
        for schema in schemas { add(schema, prefix: schemas.count > 1 ? schema.name + "." : "") }
    }

    private mutating func add(_ schema: Schema, prefix: String) {
        var ids: [String: String] = [:]
        for entity in schema.entities {
            let title: String = prefix + entity.name
            let isPlain: Bool =
                title.first?.isUppercase == true && title.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber) }
                && !["TB", "BT", "LR", "RL"].contains(title)
            let id: String = isPlain ? title : "Entity_\(boxes.count + 1)"
            ids[entity.name] = id
            let rows: [String] = entity.attributes.map { attribute in
                let mark: String =
                    attribute.isTransient ? ", transient" : entity.uniques.contains([attribute.name]) ? ", unique" : ""
                return "\(attribute.name): \(attribute.type.spelling)\(mark)"
            }
            boxes.append(Box(id: id, title: title, isAbstract: entity.isAbstract, rows: rows))
        }
        for entity in schema.entities {
            if let parent = entity.parent.flatMap({ ids[$0] }), let child = ids[entity.name] {
                inheritance.append((parent, child))
            }
        }
        for link in SchemaIndex(schema).links() {
            // The to-many side comes first, so that owners are drawn above what they hold.
            var sides: [Owned<Relationship>] = [link.first]
            if let second = link.second { sides.insert(second, at: link.kind == .manyToOne ? 0 : 1) }
            guard let from = ids[sides[0].owner], let to = ids[sides[0].property.destination] else { continue }
            lines.append(
                Line(
                    from: from, to: to, fromCount: sides.count == 1 ? "*" : Diagram.count(sides[1].property),
                    toCount: Diagram.count(sides[0].property), isOneWay: sides.count == 1,
                    labels: sides.prefix(link.isSymmetric ? 1 : 2).map(Diagram.label)))
        }
    }

    private static func count(_ side: Relationship) -> String {
        guard side.isToMany else { return side.isRequired ? "1" : "0..1" }
        return side.minCount == 0 && side.maxCount == nil
            ? "*" : "\(side.minCount)..\(side.maxCount.map(String.init) ?? "*")"
    }

    private static func label(_ side: Owned<Relationship>) -> String {
        "\(side.path) (\(side.property.deleteRule.rawValue)\(side.property.order == .manual ? ", ordered" : ""))"
    }
}

extension String {
    /// The text with each ASCII mark that is not in `kept` replaced by its code, between `opening` and a semicolon.
    func replacingPunctuation(except kept: String, opening: String) -> String {
        unicodeScalars.map { scalar in
            // XML, and so Graphviz and SVG, cannot hold these even by their codes.
            if scalar.value == 0xFFFE || scalar.value == 0xFFFF { return "\u{FFFD}" }
            let isSafe: Bool =
                !scalar.isASCII || scalar.properties.isAlphabetic || ("0"..."9").contains(scalar)
                || kept.unicodeScalars.contains(scalar)
            return isSafe ? String(scalar) : "\(opening)\(scalar.value);"
        }
        .joined()
    }
}
