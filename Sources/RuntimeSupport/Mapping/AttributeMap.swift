import SchemaIR
import SchemaStore

/// An attribute, and what its values must be.
package final class AttributeMap: Property {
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
        super.init(path: path, slot: slot, of: owner, hasColumn: !attribute.isTransient, ignoring: attribute.ignoring)
        if attribute.type.scalar == .decimal { sortsAsStored = false }
    }

    /// Whether the default is the same each time.
    var hasSteadyDefault: Bool { declaration.defaultValue != .now && declaration.defaultValue != .random }

    var unstorableError: PersistenceError {
        PersistenceError(
            .invalidValue, at: self, rule: "type",
            "cannot be stored exactly: it holds NaN, an infinity inside JSON, a URL with a base, "
                + "or something else that fails to encode")
    }

    /// Throws unless the value may be saved. Nil stands for one that has no stored form.
    func validate(_ value: SQLValue?) throws {
        guard let value else { throw unstorableError }
        if let problem = owner.mapping.layout.index.problem(with: value, for: declaration) {
            throw PersistenceError(.invalidValue, at: self, rule: problem.rule, problem.explanation)
        }
        if declaration.type.isStructured, let text = value.text, codec?.decode(text) == nil {
            throw PersistenceError(.invalidValue, at: self, rule: "type", "encodes to JSON that it cannot decode")
        }
    }
}
