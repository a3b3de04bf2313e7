/// A schema that has passed validation: every name in it resolves, and every inverse is named on both sides.
package struct Schema: Equatable, Sendable {
    package var name: String
    package var access: AccessLevel
    /// The release counter of teams that run several releases at once. A store with a higher one is refused, unless
    /// it can be shared.
    package var version: Int?
    /// The lowest `version` whose releases may use this schema's stores as they are. Never above `version`.
    package var minVersion: Int?
    /// The databases that the schema is checked for, in the order of `StoreKind.allCases`. Never empty.
    package var stores: [StoreKind] = [.sqlite]
    package var imports: [String]
    package var externalTypes: [String]
    package var enums: [EnumType]
    package var structs: [StructType]
    package var entities: [Entity]
    package var mixins: [Mixin]

    package init(
        name: String, access: AccessLevel = .internal, version: Int? = nil, imports: [String] = [],
        externalTypes: [String] = [], enums: [EnumType] = [], structs: [StructType] = [], entities: [Entity] = [],
        mixins: [Mixin] = []
    ) {
        self.name = name
        self.access = access
        self.version = version
        self.imports = imports
        self.externalTypes = externalTypes
        self.enums = enums
        self.structs = structs
        self.entities = entities
        self.mixins = mixins
    }
}

/// The access level of the generated declarations.
package enum AccessLevel: String, CaseIterable, Sendable {
    case `public`, `package`, `internal`
}

/// A database that can hold a store.
package enum StoreKind: String, CaseIterable, Sendable {
    case sqlite, postgres
}

/// What every named thing in a schema has.
package struct Naming: Equatable, Sendable {
    /// The name in the store.
    package var name: String
    /// The name in Swift, where it differs.
    package var swiftName: String?
    package var doc: String?
    package var renamedFrom: [String]

    package init(_ name: String, swiftName: String? = nil, doc: String? = nil, renamedFrom: [String] = []) {
        self.name = name
        self.swiftName = swiftName
        self.doc = doc
        self.renamedFrom = renamedFrom
    }
}

/// An entity, a property, an enum, one of its cases, or a struct.
package protocol Declaration: Equatable, Sendable {
    var naming: Naming { get set }
}

extension Declaration {
    /// The name in the store.
    package var name: String { naming.name }
    /// The name in Swift, before any escaping.
    package var swiftName: String { naming.swiftName ?? naming.name }
}
