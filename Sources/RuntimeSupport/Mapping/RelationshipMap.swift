import SchemaIR
import SchemaStore

/// A relationship, which is one side of a link.
package final class RelationshipMap: Property {
    package let declaration: Relationship
    /// Counts the relationships of the whole schema.
    let number: Int
    package let isToMany: Bool
    let isRequired: Bool
    package let isOrdered: Bool
    package let deletesOrphans: Bool
    package let pairs: PairColumns
    /// Whether this is the side that writes the rows of a join table.
    package let writesPairs: Bool
    @exclusivity(unchecked) package private(set) unowned(unsafe) var destination: EntityMap!
    @exclusivity(unchecked) package private(set) unowned(unsafe) var inverse: RelationshipMap?
    @exclusivity(unchecked) private(set) var sortKeys:
        [(attribute: AttributeMap, order: ValueOrder, isDescending: Bool)] = []

    init(_ relationship: Relationship, path: PropertyPath, slot: Int, of owner: EntityMap, number: Int) {
        let layout: StoreLayout = owner.mapping.layout
        declaration = relationship
        self.number = number
        isToMany = relationship.isToMany
        isRequired = relationship.isRequired
        isOrdered = relationship.order == .manual
        deletesOrphans = relationship.deletesOrphans
        pairs = layout.pairs(of: Owned(relationship, owner: owner.name))
        writesPairs = pairs.isJoin && pairs.owner == Column.source
        super.init(path: path, slot: slot, of: owner, hasColumn: !relationship.isToMany)
    }

    package var destinationTable: TableMap { destination.table }

    /// For a to-many that is read from its members' column, the to-one that the column belongs to.
    var foreignKey: RelationshipMap? { isToMany && !pairs.isJoin ? inverse : nil }

    /// Whether this to-one goes on pointing at a deleted object until the app deals with it.
    package var outlastsDestination: Bool { !isToMany && inverse?.declaration.deleteRule == .noAction }

    /// Whether this to-one is emptied when its destination is deleted.
    package var isNullified: Bool {
        !isToMany && !isRequired && (inverse?.declaration.deleteRule ?? .nullify) == .nullify
    }

    /// Whether its destinations go with their owner.
    var ownsMembers: Bool { deletesOrphans || declaration.deleteRule == .cascade }

    /// Whether each destination has this one owner, and no use without it.
    var holdsParts: Bool { inverse.map { !$0.isToMany && (ownsMembers || $0.isRequired) } ?? false }

    package var hasCountLimit: Bool { declaration.minCount > 0 || declaration.maxCount != nil }

    func resolve(in mapping: SchemaMapping) {
        destination = mapping.entity(named: declaration.destination)
        inverse = declaration.inverse.flatMap { destination.property(named: $0) as? RelationshipMap }
        owner.table.outgoing.append(self)
        destination.table.incoming.append(self)
        guard case .sorted(let keys) = declaration.order else { return }
        for key in keys {
            guard let attribute = destination.property(named: key.property) as? AttributeMap else { continue }
            let order = ValueOrder(of: attribute.declaration, isNatural: key.isNatural, enumOrders: mapping.enumOrders)
            sortKeys.append((attribute, order, key.isDescending))
            attribute.sortedRelationships.append(self)
        }
    }
}
