import SchemaIR

extension RandomEditor {
    mutating func editRelationships() {
        guard let at = offset(in: schema.entities), let other = offset(in: schema.entities) else { return }
        let (owner, stranger) = (schema.entities[at].name, schema.entities[other].name)
        guard let place = offset(in: schema.entities[at].relationships), random.chance(90) else {
            let added = Relationship(Naming(freshName()), destination: stranger, cardinality: cardinality(of: stranger))
            return schema.entities[at].relationships.append(added)
        }
        var side = schema.entities[at].relationships[place]
        guard let far = schema.entities.firstIndex(where: { $0.name == side.destination }) else { return }
        let back = schema.entities[far].relationships.firstIndex { $0.name == side.inverse }
        switch random.number(in: 0...10) {
        case 0:
            schema.entities[at].relationships.remove(at: place)
            return
        case 1, 2:
            let isOwnInverse = far == at && back == place
            side.naming = renamed(side.naming)
            if let back { schema.entities[far].relationships[back].inverse = side.name }
            if isOwnInverse { side.inverse = side.name }
        case 3...5: side.cardinality = cardinality(of: side.destination)
        case 6:
            side.inverse = freshName()
            let inverse = Relationship(
                Naming(side.inverse ?? ""), destination: owner, cardinality: cardinality(of: owner), inverse: side.name,
                deleteRule: .deny)
            schema.entities[far].relationships.append(inverse)
        case 7: side.inverse = nil
        case 8:
            guard let partner = schema.entities[far].relationships.lastIndex(where: { $0.destination == owner }) else {
                return
            }
            side.inverse = schema.entities[far].relationships[partner].name
            schema.entities[far].relationships[partner].inverse = side.name
        case 9: side.destination = stranger
        default:
            schema.entities[at].relationships.remove(at: place)
            schema.entities[other].relationships.append(side)
            if let back = schema.entities[far].relationships.firstIndex(where: { $0.name == side.inverse }) {
                schema.entities[far].relationships[back].destination = stranger
            }
            return
        }
        schema.entities[at].relationships[place] = side
    }

    private mutating func cardinality(of destination: String) -> Cardinality {
        let keys = SchemaIndex(schema).storedAttributes(of: destination).map { SortKey($0.property.name) }
        let order: MemberOrder = random.pick(
            [.arrival, .manual, .manual] + (keys.isEmpty ? [] : [.sorted([random.pick(keys)])]))
        let many = Cardinality.many(
            order: order, minCount: random.chance(10) ? 1 : 0, maxCount: random.chance(10) ? 2 : nil)
        return random.pick([.one, .optional, .optional, many, many, many])
    }
}
