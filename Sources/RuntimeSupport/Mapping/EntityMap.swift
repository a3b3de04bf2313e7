import SchemaIR
import SchemaStore

/// An entity, with its inherited properties.
package final class EntityMap {
    package let declaration: Entity
    package let name: String
    let model: PersistentObject.Type
    unowned(unsafe) let mapping: SchemaMapping
    @exclusivity(unchecked) package unowned(unsafe) var table: TableMap!
    /// Every property, at its slot.
    @exclusivity(unchecked) package private(set) var properties: [Property] = []
    /// The attributes that are stored.
    @exclusivity(unchecked) private(set) var attributes: [AttributeMap] = []
    @exclusivity(unchecked) private(set) var relationships: [RelationshipMap] = []
    @exclusivity(unchecked) private(set) var toOnes: [RelationshipMap] = []
    @exclusivity(unchecked) package private(set) var toManys: [RelationshipMap] = []
    /// Copies that count no references, for the paths that run once for each row.
    @exclusivity(unchecked) private(set) var tableNumber: Int = 0
    @exclusivity(unchecked) private(set) var slotCount: Int = 0
    @exclusivity(unchecked) private(set) var toManySlots: UnsafeBufferPointer<Int> = .init(start: nil, count: 0)
    /// By slot. It means nothing for an attribute.
    @exclusivity(unchecked) private(set) var relationshipNumbers: UnsafeBufferPointer<Int> = .init(start: nil, count: 0)
    @exclusivity(unchecked) private(set) var boxedSlots: UnsafeBufferPointer<Int> = .init(start: nil, count: 0)
    /// One for each of `columns`.
    @exclusivity(unchecked) package private(set) var cells: UnsafeBufferPointer<Cell> = .init(start: nil, count: 0)
    /// The offsets in `cells` of the attributes that have a `FoldedKey`.
    @exclusivity(unchecked) private(set) var foldedCells: [Int] = []
    /// The slots of the columns of each index that covers the whole table. A column that the entity lacks is -1.
    @exclusivity(unchecked) private(set) var indexes: [[Int]] = []

    init(_ declaration: Entity, model: PersistentObject.Type, in mapping: SchemaMapping) {
        self.declaration = declaration
        name = declaration.name
        self.model = model
        self.mapping = mapping
    }

    /// The stored attributes and then the to-ones: what a row holds.
    package var columns: [Property] { attributes + toOnes }

    /// Takes every property, in the order of the slots.
    func define(_ all: [Property]) {
        properties = all
        attributes = all.compactMap { $0 as? AttributeMap }.filter { !$0.declaration.isTransient }
        relationships = all.compactMap { $0 as? RelationshipMap }
        (toOnes, toManys) = (relationships.filter { !$0.isToMany }, relationships.filter(\.isToMany))
        (tableNumber, slotCount, toManySlots) = (table.number, all.count, .init(keeping: toManys.map(\.slot)))
        relationshipNumbers = .init(keeping: all.map { ($0 as? RelationshipMap)?.number ?? 0 })
        cells = .init(keeping: attributes.map(Cell.init) + toOnes.map(Cell.init))
        boxedSlots = .init(keeping: cells.filter { $0.shape == .boxed }.map(\.slot))
        let stored: [Property] = columns
        foldedCells = stored.indices.filter { stored[$0].ignoring != nil }
        for index in table.layout.indexes where index.coversAllRows {
            let slots: [Int] = index.keys.map { key in stored.first { $0.indexedColumnName == key.property }?.slot ?? -1
            }
            if slots[0] >= 0 { indexes.append(slots) }
        }
    }

    func property(named name: String) -> Property? { properties.first { $0.path.name == name } }
    func attribute(at slot: Int) -> AttributeMap { unsafeDowncast(properties[slot], to: AttributeMap.self) }
    package func relationship(at slot: Int) -> RelationshipMap {
        unsafeDowncast(properties[slot], to: RelationshipMap.self)
    }

    @inline(__always)
    func has(_ property: Property) -> Bool {
        property.owner === self || (property.slot < properties.count && properties[property.slot] === property)
    }

    @inline(__always)
    func isKind(of other: EntityMap) -> Bool {
        self === other || mapping.layout.index.entity(name, isKindOf: other.name)
    }

    /// The unique constraints that bind the entity, each with the entity that declares it.
    package var uniques: [(owner: EntityMap, properties: [Property])] {
        mapping.layout.index.lineage(of: name).compactMap { mapping.entity(named: $0.name) }.flatMap { owner in
            owner.declaration.uniques.map { (owner, $0.compactMap(owner.property(named:))) }
        }
    }
}
