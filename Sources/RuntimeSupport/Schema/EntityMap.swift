import SchemaIR
import SchemaStore

/// An entity, with its inherited properties.
final class EntityMap {
    let declaration: Entity
    let name: String
    let model: PersistentObject.Type
    unowned(unsafe) let mapping: SchemaMapping
    @exclusivity(unchecked) unowned(unsafe) var table: TableMap!
    /// Every property, at its slot.
    @exclusivity(unchecked) private(set) var properties: [Property] = []
    /// The attributes that are stored.
    @exclusivity(unchecked) private(set) var attributes: [AttributeMap] = []
    @exclusivity(unchecked) private(set) var sides: [Side] = []
    @exclusivity(unchecked) private(set) var toOnes: [Side] = []
    @exclusivity(unchecked) private(set) var toManys: [Side] = []
    /// One for each of `columns`.
    @exclusivity(unchecked) private(set) var cells: UnsafeBufferPointer<Cell> = .init(start: nil, count: 0)

    init(_ declaration: Entity, model: PersistentObject.Type, in mapping: SchemaMapping) {
        self.declaration = declaration
        name = declaration.name
        self.model = model
        self.mapping = mapping
    }

    /// The stored attributes and then the to-ones: what a row holds.
    var columns: [Property] { attributes + toOnes }

    /// Takes every property, in the order of the slots.
    func define(_ all: [Property]) {
        properties = all
        attributes = all.compactMap { $0 as? AttributeMap }.filter { !$0.declaration.isTransient }
        sides = all.compactMap { $0 as? Side }
        (toOnes, toManys) = (sides.filter { !$0.isToMany }, sides.filter(\.isToMany))
        cells = .init(keeping: attributes.map(Cell.init) + toOnes.map(Cell.init))
    }

    func property(named name: String) -> Property? { properties.first { $0.path.name == name } }
    func attribute(at slot: Int) -> AttributeMap { unsafeDowncast(properties[slot], to: AttributeMap.self) }
    func side(at slot: Int) -> Side { unsafeDowncast(properties[slot], to: Side.self) }

    /// The unique constraints that bind the entity, each with the entity that declares it.
    var uniques: [(owner: EntityMap, properties: [Property])] {
        mapping.layout.index.lineage(of: name).compactMap { mapping.entity(named: $0.name) }.flatMap { owner in
            owner.declaration.uniques.map { (owner, $0.compactMap(owner.property(named:))) }
        }
    }
}

/// The table that a root entity shares with its descendants.
final class TableMap {
    let number: Int
    let name: String
    /// The root first, and parents before their children.
    let family: [EntityMap]
    let root: EntityMap
    let quotedName: SQL
    /// Whether rows say which entity they are.
    let isShared: Bool
    /// The columns that a read selects, in order.
    private(set) var columnNames: [String]
    /// The same as SQL, for a table that is called `t0`.
    private(set) var selection: String
    /// The relationships that the family declares.
    var outgoing: [Side] = []
    /// The relationships that point at the family.
    var incoming: [Side] = []

    init(number: Int, family: [EntityMap]) {
        self.number = number
        self.family = family
        root = family[0]
        name = root.name
        quotedName = .name(name)
        isShared = family.count > 1
        columnNames = isShared ? [Column.key, Column.entity] : [Column.key]
        selection = columnNames.map { "t0." + $0 }.joined(separator: ", ")
        for entity in family { entity.table = self }
    }

    /// Returns the column's offset in `columnNames`.
    func addColumn(_ name: String) -> Int {
        columnNames.append(name)
        selection += ", t0." + SQL.name(name).text
        return columnNames.count - 1
    }

    /// One number for a key of this table that no key of another table has.
    @inline(__always)
    func tag(_ key: Int64) -> Int64 { key.tagged(table: number) }
}

extension Int64 {
    /// Keys from here on stand in for those of objects that are not saved yet. A row's key is always lower.
    static var firstProvisionalKey: Int64 { 1 << 48 }

    @inline(__always)
    func tagged(table: Int) -> Int64 { Int64(truncatingIfNeeded: table &+ 1) &<< 49 | self }

    var isProvisional: Bool { self >= .firstProvisionalKey }
    var isRowKey: Bool { self >= 0 && self < .firstProvisionalKey }
}
