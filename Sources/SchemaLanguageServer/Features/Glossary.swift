import SchemaCompiler
import SchemaIR

/// What the words of the schema language mean, in a line each.
enum Glossary {
    /// `kind` is that of the declaration that has the key, and nil at the top of a file.
    static func meaning(ofKey key: String, of kind: Draft.Kind?) -> String? {
        switch (key, kind) {
        case ("unique", .entity): "Unique constraints, each a list of attributes and to-ones: `[[author, title]]`."
        case ("ordered", .enumeration): "Makes values compare and sort as the cases are declared."
        default: keys[key]
        }
    }

    static func meaning(of rule: DeleteRule) -> String {
        switch rule {
        case .nullify: "Deleting the object unlinks the destinations, and keeps them. This is the default."
        case .cascade: "Deleting the object also deletes the destinations."
        case .deny: "Deleting the object throws while it has a destination that would be left behind."
        case .noAction: "Deleting the object leaves the destinations to the app. Saving throws while one points at it."
        }
    }

    private static let keys: [String: String] = [
        "schema": "The schema's name. Files that give the same name form one schema.",
        "access": "The access level of the generated code. The default is `internal`.",
        "version": "A release counter. An app refuses a store that has a higher one, unless `minVersion` admits it.",
        "minVersion":
            "Releases from this `version` on may use the store as it is, if every change since can be shared.",
        "stores": "The databases that the schema and its migrations are checked for. The default is `[sqlite]`.",
        "imports": "The modules that declare the external types.",
        "externalTypes": "The app's own Codable types that attributes may hold.",
        "enums": "Enums, each with its cases.",
        "structs": "Codable values that are stored in the row as JSON.",
        "mixins": "Attributes that entities share. Each mixin is also a Swift protocol.",
        "entities": "The kinds of stored object. Each becomes a class.",
        "attributes": "The values that an object holds.",
        "relationships": "Links to other objects.",
        "inherits": "The parent entity.",
        "uses": "The mixins whose attributes the entity has.",
        "abstract": "Only the entities that inherit from this one have objects.",
        "customInit": "Starts the generated initializer with `memberwise: ()`, to leave room for the app's own.",
        "snapshot": "Adds `Snapshot`: the attributes as a Codable, Sendable struct.",
        "indexes": "Indexes, each a list of attributes and to-ones. A leading `-` is descending.",
        "type": "`Name`, `Name?`, `[Name]` or `[String: Name]`.",
        "default": "The value when none is given.",
        "generate": "Makes a new value for each object.",
        "min": "The least number or date that can be saved.",
        "max": "The greatest number or date that can be saved.",
        "minLength": "The fewest characters, bytes or elements that can be saved.",
        "maxLength": "The most characters, bytes or elements that can be saved.",
        "unique": "No two objects may have the same value. Nil never collides.",
        "indexed": "Gives the attribute an index.",
        "transient": "The value lives in memory, and is never saved.",
        "onUpdate":
            "`now` sets the date at each save that changes another column of its row, unless the app set it too.",
        "ignoring":
            "Equality, `unique`, indexes and order ignore `case`, `accents` or both. The text is kept as typed.",
        "to": "`Entity` is required, `Entity?` is optional, and `[Entity]` is a to-many.",
        "inverse": "The destination's relationship that points back, or `none`.",
        "deleteRule": "What deleting the object that has this relationship does to the destinations.",
        "deleteOrphans": "Saving deletes a destination that has lost its last owner here, and has no new one.",
        "ordered": "The to-many keeps the order that the app gives it.",
        "orderBy":
            "The destination's attributes that sort the to-many. A leading `-` is descending, and `name.natural` sorts text as people read it.",
        "minCount": "The fewest members that can be saved.",
        "maxCount": "The most members that can be saved.",
        "cases": "The enum's cases: names, or names with keys of their own.",
        "fields": "The struct's fields.",
        "doc": "Becomes a documentation comment.",
        "swiftName": "The name in Swift, where it differs from the stored one.",
        "renamedFrom": "Former stored names, oldest first, so that stores keep their data.",
        "silence": "The ids of warnings not to give here.",
    ]
}
