import SchemaIR

/// The tables, columns and indexes that a schema is stored in. It depends on names only, never on declared order.
///
/// Every to-one is a column of its owner's row, so a one-to-one has two that mirror each other. A to-many whose
/// inverse is a to-one is read from that column. Any other to-many has a join table, in which a relationship that is
/// its own inverse has a row for each direction.
package struct StoreLayout: Sendable {
    package let index: SchemaIndex
    /// Entity tables by name, and then join tables by name.
    package private(set) var tables: [Table] = []
    private var columnNames: [PropertyPath: String] = [:]

    package init(_ schema: Schema) { self.init(SchemaIndex(schema), resembling: nil) }

    /// Takes from another layout each table that is sure to be the same, as most are along a history.
    package init(_ index: SchemaIndex, resembling other: StoreLayout?) {
        self.index = index
        let roots: [Entity] = index.schema.entities.filter { $0.parent == nil }.sortedByName()
        for root in roots { nameColumns(of: root) }
        let places: [String: Int] = other?.tables.map(\.name).places ?? [:]
        func isAlike(_ name: String) -> Bool {
            index.entities[name] == other?.index.entities[name] && index.entities[name]?.parent == nil
                && !index.hasChildren(name) && other?.index.hasChildren(name) == false
        }
        tables = roots.map { root in
            guard let other, let place = places[root.name], isAlike(root.name),
                root.relationships.allSatisfy({ isAlike($0.destination) })
            else { return entityTable(root) }
            return other.tables[place]
        }
        tables += index.links().filter { $0.kind == .manyToMany }.map(joinTable)
    }

    /// The table that holds an entity's rows.
    package func table(of entity: String) -> String { index.root(of: entity) }

    /// The column of a stored attribute or a to-one.
    package func column(of property: PropertyPath) -> String { columnNames[property] ?? property.name }

    package func pairs(of side: Owned<Relationship>) -> PairColumns {
        guard side.property.isToMany else {
            return PairColumns(
                table: table(of: side.owner), isJoin: false, owner: Column.key, member: column(of: side.path))
        }
        let link: Link = index.link(of: side)
        let isOrdered: Bool = side.property.order == .manual
        guard link.kind == .manyToMany else {
            let column: String = column(of: link.first.path)
            return PairColumns(
                table: table(of: link.first.owner), isJoin: false, owner: column, member: Column.key,
                position: isOrdered ? "_\(column)_position" : nil)
        }
        let isFirst: Bool = link.first.path == side.path
        let owner: String = isFirst ? Column.source : Column.target
        return PairColumns(
            table: link.first.path.description, isJoin: true, owner: owner,
            member: isFirst ? Column.target : Column.source, position: isOrdered ? "\(owner)_position" : nil)
    }

    /// Siblings may reuse a name, with any type. Then each of their columns is called `Entity.name`.
    private mutating func nameColumns(of root: Entity) {
        guard index.hasChildren(root.name) else { return }
        let paths: [PropertyPath] = index.family(of: root.name).flatMap { entity in
            var names: [String] = entity.attributes.filter { !$0.isTransient }.map(\.name)
            names += entity.relationships.filter { !$0.isToMany }.map(\.name)
            return names.map { PropertyPath(entity.name, $0) }
        }
        for group in Dictionary(grouping: paths, by: { $0.name.lowercased() }).values where group.count > 1 {
            for path in group { columnNames[path] = path.description }
        }
    }

    private func entityTable(_ root: Entity) -> Table {
        var table: Table = Table(
            name: root.name, isJoin: false, columns: [Column(name: Column.key, role: .key, type: .integer)], indexes: []
        )
        if index.hasChildren(root.name) {
            table.columns.append(Column(name: Column.entity, role: .entity, type: .text, isRequired: true))
            table.indexes.append(TableIndex(table: root.name, keys: [SortKey(Column.entity)]))
        }
        for entity in index.family(of: root.name) {
            for attribute in entity.attributes.sortedByName() where !attribute.isTransient {
                add(Owned(attribute, owner: entity.name), isShared: entity.parent == nil, to: &table)
            }
            for relationship in entity.relationships.sortedByName() where !relationship.isToMany {
                add(Owned(relationship, owner: entity.name), isShared: entity.parent == nil, to: &table)
            }
            for keys in entity.uniques { table.indexes += uniqueIndexes(keys, of: entity) }
            table.indexes += entity.indexes.map { tableIndex($0, isUnique: false, of: entity) }
        }
        // To reach a column, SQLite follows the overflow pages of all those before it.
        table.columns = table.columns.filter { $0.type != .blob } + table.columns.filter { $0.type == .blob }
        let uniqueKeys: Set<[SortKey]> = Set(table.indexes.filter { $0.isUnique && $0.entities.isEmpty }.map(\.keys))
        table.indexes = Set(table.indexes).filter { $0.isUnique || !uniqueKeys.contains($0.keys) }
            .sorted(on: \.name)
        return table
    }

    private func add(_ attribute: Owned<Attribute>, isShared: Bool, to table: inout Table) {
        let name: String = column(of: attribute.path)
        let isRequired: Bool = isShared && !attribute.property.type.isOptional
        table.columns.append(
            Column(
                name: name, role: .attribute(attribute), type: attribute.property.type.storageClass,
                isRequired: isRequired, defaultLiteral: isRequired ? attribute.property.storedDefault?.literal : nil))
        guard let folding = attribute.property.ignoring else { return }
        let key = FoldedKey(table: table.name, value: name, folding: folding)
        table.columns.append(Column(name: key.column, role: .foldedKey(attribute), type: .text))
        table.indexes.append(key.pendingIndex)
        table.foldedKeys.append(key)
    }

    private func add(_ toOne: Owned<Relationship>, isShared: Bool, to table: inout Table) {
        let name: String = column(of: toOne.path)
        let link: Link = index.link(of: toOne)
        var keys: [SortKey] = [SortKey(name)]
        table.columns.append(
            Column(
                name: name, role: .toOne(toOne), type: .integer, isRequired: isShared && toOne.property.isRequired,
                references: self.table(of: toOne.property.destination)))
        if let toMany = link.second, let position = pairs(of: toMany).position {
            table.columns.append(Column(name: position, role: .position(toMany), type: .integer))
            keys.append(SortKey(position))
        }
        table.indexes.append(TableIndex(table: table.name, keys: keys, isUnique: link.kind == .oneToOne))
    }

    /// The index that keeps one of an entity's unique constraints. If that holds a `FoldedKey`, one on the values follows,
    /// which refuses at least the exact duplicates of other programs, and serves their SQL.
    package func uniqueIndexes(_ keys: [String], of entity: Entity) -> [TableIndex] {
        let sortKeys: [SortKey] = keys.map { SortKey($0) }
        let main: TableIndex = tableIndex(sortKeys, isUnique: true, of: entity)
        guard keys.contains(where: { index.attribute(at: PropertyPath(entity.name, $0))?.ignoring != nil }) else {
            return [main]
        }
        return [main, tableIndex(sortKeys, isUnique: true, of: entity, isExact: true)]
    }

    /// The keys name properties.
    func tableIndex(_ keys: [SortKey], isUnique: Bool, of entity: Entity, isExact: Bool = false) -> TableIndex {
        let attributes: [Owned<Attribute>] = index.attributes(of: entity.name)
        func indexedColumn(of path: PropertyPath) -> String {
            let isFolded: Bool = !isExact && attributes.contains { $0.property.ignoring != nil && $0.path == path }
            return isFolded ? FoldedKey.column(for: column(of: path)) : column(of: path)
        }
        let paths: [PropertyPath] = attributes.map(\.path) + index.relationships(of: entity.name).map(\.path)
        let used: [PropertyPath] = keys.map { key in
            paths.first { $0.name == key.property } ?? PropertyPath(entity.name, key.property)
        }
        // Other entities' rows are null in a subclass's own columns, and null never collides.
        let coversOthers: Bool = isUnique && entity.parent != nil && !used.contains { $0.entity == entity.name }
        return TableIndex(
            table: table(of: entity.name),
            keys: zip(used, keys).map { $1.renamed(indexedColumn(of: $0)) }, isUnique: isUnique,
            entities: coversOthers ? index.family(of: entity.name).map(\.name) : [])
    }

    private func joinTable(_ link: Link) -> Table {
        let name: String = link.first.path.description
        var columns: [Column] = [(Column.source, link.first.owner), (Column.target, link.first.property.destination)]
            .map { Column(name: $0, role: .end, type: .integer, isRequired: true, references: table(of: $1)) }
        var sourceKeys: [SortKey] = [SortKey(Column.source)]
        var targetKeys: [SortKey] = [SortKey(Column.target)]
        if let position = pairs(of: link.first).position {
            columns.append(Column(name: position, role: .position(link.first), type: .integer))
            sourceKeys.append(SortKey(position))
        }
        if let second = link.second, !link.isSymmetric, let position = pairs(of: second).position {
            columns.append(Column(name: position, role: .position(second), type: .integer))
            targetKeys.append(SortKey(position))
        }
        // The primary key already serves a search by source alone.
        let keys: [[SortKey]] = sourceKeys.count > 1 ? [sourceKeys, targetKeys] : [targetKeys]
        return Table(
            name: name, isJoin: true, columns: columns, indexes: keys.map { TableIndex(table: name, keys: $0) })
    }
}
