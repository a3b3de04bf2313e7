import SchemaIR
import SchemaStore

/// Gives duplicates what makes merging them hard: a link to the same object, and children that are alike.
///
/// SQL that points the links of each duplicate at the oldest one then makes the same link twice, or two children with one key.
struct SharedRelatives {
    let connection: Connection
    let layout: StoreLayout

    private var index: SchemaIndex { layout.index }

    /// For the twins of an entity. `isShared` picks the properties in which their children are alike.
    func give(to entity: String, sharing isShared: (_ entity: String, _ property: String) -> Bool) throws {
        let twins: [Int64] = Array(try connection.keys(of: [entity], in: layout).prefix(Connection.twinCount))
        // More links would break a count, and the objects would be pruned.
        for link in index.links() where [link.first, link.second].allSatisfy({ $0?.property.maxCount == nil }) {
            for side in [link.first] + (link.second.map { [$0] } ?? []) {
                let holdsTwins: Bool = index.entity(entity, isKindOf: side.property.destination)
                if link.kind == .manyToOne, !side.property.isToMany, holdsTwins {
                    try giveChildren(through: side, to: twins, of: entity, sharing: isShared)
                }
                guard link.kind == .manyToMany, !link.isSymmetric, side.path == link.first.path else { continue }
                let pairs: PairColumns = layout.pairs(of: side)
                if holdsTwins {
                    try self.link(twins, as: pairs.member, to: side.owner, as: pairs.owner, in: pairs.table)
                }
                if index.entity(entity, isKindOf: side.owner) {
                    try self.link(
                        twins, as: pairs.owner, to: side.property.destination, as: pairs.member, in: pairs.table)
                }
            }
        }
    }

    private func link(_ twins: [Int64], as own: String, to entity: String, as other: String, in table: String) throws {
        guard let partner = try connection.keys(of: index.concreteFamily(of: entity), in: layout).last else { return }
        for twin in twins {
            try connection.execute(
                "INSERT OR IGNORE INTO \(name: table) (\(name: own), \(name: other)) VALUES (\(.integer(twin)), \(.integer(partner)))"
            )
        }
    }

    private func giveChildren(
        through side: Owned<Relationship>, to twins: [Int64], of entity: String,
        sharing isShared: (String, String) -> Bool
    ) throws {
        let table: String = layout.table(of: side.owner)
        guard table != layout.table(of: entity), let kind = index.concreteFamily(of: side.owner).first else { return }
        for (child, twin) in zip(try connection.keys(of: [kind], in: layout), twins) {
            try connection.execute(
                "UPDATE OR IGNORE \(name: table) SET \(name: layout.column(of: side.path)) = \(.integer(twin)) WHERE \(name: Column.key) = \(.integer(child))"
            )
        }
        try connection.makeTwins(of: [kind], in: layout) { $1 != side.property.name && isShared($0, $1) }
    }
}
