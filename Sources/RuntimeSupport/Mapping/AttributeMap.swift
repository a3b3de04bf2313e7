import SchemaIR
import SchemaStore

/// An attribute, and what its values must be.
final class AttributeMap: Property {
    let declaration: Attribute
    /// Set for the types that cost too much to convert at every read, which objects keep decoded.
    let codec: Codec?
    /// The to-manys that are sorted by this attribute.
    @exclusivity(unchecked) var sortedRelationships: [RelationshipMap] = []

    init(
        _ attribute: Attribute, path: PropertyPath, slot: Int, of owner: EntityMap,
        type: (any (Codable & Sendable).Type)?
    ) {
        declaration = attribute
        codec = Codec(for: attribute.type, structured: type)
        super.init(path: path, slot: slot, of: owner, hasColumn: !attribute.isTransient)
    }

    /// Whether a model can show a stored value, as far as can be told without decoding it. Bounds do not matter:
    /// an app must be able to read a value in order to mend it.
    func canRead(_ value: SQLValue) -> Bool {
        // An Int has 32 bits on most Apple Watches, and the store may have been written elsewhere.
        if declaration.type.scalar == .int, let integer = value.integer { return Int(exactly: integer) != nil }
        return (codec != nil && value != .null)
            || owner.mapping.layout.index.typeProblem(with: value, as: declaration.type) == nil
    }

    /// Whether the default is the same each time.
    var hasSteadyDefault: Bool { declaration.defaultValue != .now && declaration.defaultValue != .random }

    var order: ValueOrder { ValueOrder(of: declaration.type, enumOrders: owner.mapping.enumOrders) }

    /// Throws unless the value may be saved.
    func validate(_ value: SQLValue) throws {
        if let problem = owner.mapping.layout.index.problem(with: value, for: declaration) {
            throw PersistenceError(.invalidValue, at: self, rule: problem.rule, problem.explanation)
        }
        if declaration.type.isStructured, value != .null, codec?.decode(value) == nil {
            throw PersistenceError(.invalidValue, at: self, rule: "type", "encodes to JSON that it cannot decode")
        }
    }
}
