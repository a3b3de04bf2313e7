import SchemaIR

/// What is drawn, in any format. All its text is the user's, and each format escapes it.
struct Diagram {
    struct Box {
        static let centreColor: String = "#c8f0d0"

        /// ASCII letters, digits and `_`, and a keyword in neither format.
        let id: String
        let title: String
        let isAbstract: Bool
        /// Whether the diagram is of this entity's neighbourhood.
        let isCentre: Bool
        let rows: [String]
    }

    /// A relationship, which is drawn at the end of a line where its owner is.
    struct Side {
        /// Its name and its delete rule.
        let label: String
        /// How many objects it leads to.
        let count: String
        /// How it is marked. One that deletes its orphans with their owner is marked as a cascade.
        let rule: DeleteRule

        var labelWithCount: String { "\(label) [\(count)]" }

        /// Whether deleting the owner does more than unlink it.
        var standsOut: Bool { rule == .cascade || rule == .deny }
    }

    struct Line {
        let from: String
        let to: String
        let forward: Side
        /// Nil for a one-way relationship.
        let backward: Side?
        let isSymmetric: Bool

        /// Each relationship once.
        var sides: [Side] { isSymmetric ? [forward] : [forward, backward].compactMap(\.self) }
    }

    private(set) var boxes: [Box] = []
    private(set) var lines: [Line] = []
    private(set) var inheritance: [(parent: String, child: String)] = []

    init(_ schemas: [Schema]) {
        for schema in schemas { add(Excerpt(schema), prefix: schemas.count > 1 ? schema.name + "." : "") }
    }

    init(_ excerpt: Excerpt) { add(excerpt, prefix: "") }

    /// The lines from a box to itself, for each box that has any.
    var loops: [[Line]] {
        let byBox: [String: [Line]] = Dictionary(grouping: lines.filter { $0.from == $0.to }, by: \.from)
        return boxes.compactMap { byBox[$0.id] }
    }

    private mutating func add(_ excerpt: Excerpt, prefix: String) {
        var ids: [String: String] = [:]
        for entity in excerpt.entities {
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
                    + (attribute.isSetOnUpdate ? ", set on update" : "")
                    + (attribute.ignoring.map { ", ignoring " + $0.words.joined(separator: " and ") } ?? "")
            }
            boxes.append(
                Box(
                    id: id, title: title, isAbstract: entity.isAbstract, isCentre: entity.name == excerpt.centre,
                    rows: rows))
        }
        for entity in excerpt.entities {
            if let parent = entity.parent.flatMap({ ids[$0] }), let child = ids[entity.name] {
                inheritance.append((parent, child))
            }
        }
        for link in excerpt.links {
            // The to-many side comes first, or else one that cascades, so that owners are drawn above what they hold.
            var sides: [Owned<Relationship>] = [link.first]
            if let second = link.second {
                let cascadesBack: Bool =
                    second.property.deletesWithOwner && !link.first.property.deletesWithOwner
                sides.insert(second, at: link.kind == .manyToOne || cascadesBack ? 0 : 1)
            }
            guard let from = ids[sides[0].owner], let to = ids[sides[0].property.destination] else { continue }
            lines.append(
                Line(
                    from: from, to: to, forward: Side(sides[0]), backward: sides.dropFirst().first.map(Side.init),
                    isSymmetric: link.isSymmetric))
        }
    }
}

extension Diagram.Side {
    fileprivate init(_ side: Owned<Relationship>) {
        let relationship: Relationship = side.property
        rule = relationship.deletesWithOwner ? .cascade : relationship.deleteRule
        let traits: String =
            (relationship.deletesOrphans ? ", deletes orphans" : "")
            + (relationship.order == .manual ? ", ordered" : "")
        label = "\(side.path) (\(relationship.deleteRule.rawValue)\(traits))"
        if !relationship.isToMany {
            count = relationship.isRequired ? "1" : "0..1"
        } else if relationship.minCount == 0, relationship.maxCount == nil {
            count = "*"
        } else {
            count = "\(relationship.minCount)..\(relationship.maxCount.map(String.init) ?? "*")"
        }
    }
}
