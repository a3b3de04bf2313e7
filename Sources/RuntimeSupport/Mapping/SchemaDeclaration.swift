/// One enum, struct or entity: its part of the schema's JSON, and its Swift types.
///
/// `json` is in the recorded form. `identity` is what the fingerprint covers of it, where that is less.
@_spi(V1)
public final class SchemaDeclaration: @unchecked Sendable {
    let json: String
    let identity: String
    /// Set for an enum.
    let enumeration: (any CaseIterable.Type)?
    /// Set for an entity.
    let model: PersistentObject.Type?
    /// The Swift type of each attribute that the entity declares and stores as JSON, by stored name.
    let types: [String: any (Codable & Sendable).Type]
    /// Set once, while the mapping is built. Only the finished mapping reads it.
    @exclusivity(unchecked) unowned(unsafe) var entity: EntityMap!

    /// Describes an enum.
    public convenience init(identity: String? = nil, json: String, enumeration: any CaseIterable.Type) {
        self.init(json, identity, enumeration, nil, [:])
    }

    /// Describes a struct.
    public convenience init(identity: String? = nil, json: String, structure _: Any.Type) {
        self.init(json, identity, nil, nil, [:])
    }

    /// Describes an entity.
    public convenience init(
        types: [String: any (Codable & Sendable).Type]? = nil, identity: String? = nil, json: String,
        model: PersistentObject.Type
    ) {
        self.init(json, identity, nil, model, types ?? [:])
    }

    private init(
        _ json: String, _ identity: String?, _ enumeration: (any CaseIterable.Type)?, _ model: PersistentObject.Type?,
        _ types: [String: any (Codable & Sendable).Type]
    ) {
        self.json = json
        self.identity = identity ?? json
        self.enumeration = enumeration
        self.model = model
        self.types = types
    }
}
