/// What the compiler refuses at once, so that no input can exhaust its time, memory or stack.
package enum Limits {
    package static let fileSize: Int = 32 * 1024 * 1024
    /// Lists and mappings inside one another, aliases followed.
    package static let nesting: Int = 64
    /// The values in a file once its aliases are expanded. Each 32 bytes of text count as one more.
    package static let values: Int = 4_000_000
    /// The values that struct fields' defaults add to all of a schema's defaults.
    package static let filledValues: Int = 1_000_000
    /// The attributes that mixins add to all of a schema's entities.
    package static let mixedInAttributes: Int = 100_000
    /// Arrays and dictionaries inside one another in a type.
    package static let typeNesting: Int = 8
    /// An entity's ancestors.
    package static let ancestors: Int = 32
    /// The Unicode scalars in a name.
    package static let nameLength: Int = 200
    /// The columns of a table. SQLite allows 2,000 in a table or a result, and queries need a few for keys and order.
    package static let columns: Int = 1990
    /// The parameters of a generated initialiser. Swift gives more than this the same symbols for their defaults.
    package static let parameters: Int = 1024
}
