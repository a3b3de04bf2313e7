/// The keys of the schema language. The JSON Schema and the language reference are tested against these lists.
package enum Vocabulary {
    package static let file: [String] = [
        "schema", "access", "version", "minVersion", "stores", "imports", "externalTypes", "enums", "structs", "mixins",
        "entities", "silence",
    ]
    package static let entity: [String] =
        ["attributes", "relationships", "inherits", "uses", "abstract", "snapshot", "customInit", "unique", "indexes"]
        + common
    package static let mixin: [String] = ["attributes", "doc", "swiftName", "silence"]
    package static let attribute: [String] = field + ["unique", "indexed", "transient", "onUpdate", "ignoring"]
    /// The values of `ignoring`.
    package static let differences: [String] = ["case", "accents"]
    package static let relationship: [String] =
        ["to", "inverse", "deleteRule", "deleteOrphans", "ordered", "orderBy", "minCount", "maxCount"] + common
    package static let enumeration: [String] = ["cases", "ordered"] + common
    package static let enumCase: [String] = common
    package static let structure: [String] = ["fields", "customInit"] + common
    package static let field: [String] = ["type", "default", "min", "max", "minLength", "maxLength"] + common
    package static let generator: [String] = ["generate"]
    /// The keys of a file that hold declarations.
    package static let sections: [String] = ["enums", "structs", "mixins", "entities"]

    private static let common: [String] = ["doc", "swiftName", "renamedFrom", "silence"]

    /// What people who come from other tools write, and the keys that each may mean.
    static let keySynonyms: [String: [String]] = [
        "name": ["schema"], "models": ["entities"], "tables": ["entities"], "properties": ["attributes", "fields"],
        "fields": ["attributes"], "columns": ["attributes"], "relations": ["relationships"], "parent": ["inherits"],
        "extends": ["inherits"], "indices": ["indexes"], "index": ["indexed", "indexes"], "description": ["doc"],
        "comment": ["doc"], "type": ["to"], "destination": ["to"], "target": ["to"], "onDelete": ["deleteRule"],
        "originalName": ["renamedFrom"], "defaultValue": ["default"], "values": ["cases"],
        "min": ["minCount"], "max": ["maxCount"], "minimum": ["min"], "maximum": ["max"],
        "minimumModelCount": ["minCount"], "maximumModelCount": ["maxCount"], "sortBy": ["orderBy"], "mixins": ["uses"],
        "orphanRemoval": ["deleteOrphans"],
    ]

    /// The same for delete rules and stores, as lower-case letters alone.
    static let choiceSynonyms: [String: String] = [
        "restrict": "deny", "protect": "deny", "setnull": "nullify", "setnil": "nullify", "delete": "cascade",
        "donothing": "noAction", "postgresql": "postgres", "pg": "postgres",
    ]

    /// The same for types, in lower case.
    static let typeSynonyms: [String: String] = [
        "integer": "Int", "boolean": "Bool", "text": "String", "str": "String", "varchar": "String",
        "number": "Double", "real": "Double", "cgfloat": "Double", "long": "Int64", "bigint": "Int64",
        "uint": "Int64", "uint64": "Int64", "datetime": "Date", "timestamp": "Date", "blob": "Data", "bytes": "Data",
        "binary": "Data", "guid": "UUID", "uri": "URL",
    ]
}
