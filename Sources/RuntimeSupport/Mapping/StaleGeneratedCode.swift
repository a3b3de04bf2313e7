// What the generated code of release 1.0 calls. One declaration gives the error, and the other two keep the compiler from
// adding more. Later generated code checks for itself that it suits the runtime: see `SwiftEmitter.generation`.

@_spi(V1)
extension SchemaDefinition {
    /// Tells the author of a stale file what to do.
    @available(*, unavailable, message: "this file is from an earlier schemagen. Run 'schemagen generate' again.")
    public init(
        fingerprint: String, migrations: KeyValuePairs<String, String>, placeholderAttributes: [Any] = [],
        mapping: () -> SchemaMapping
    ) { fatalError() }
}

@_spi(V1)
extension SchemaMapping {
    /// Never runs, since a file that calls it does not compile.
    @_alwaysEmitIntoClient
    public convenience init(_: String, models: [Any], types: [String: Any]) { fatalError() }

    /// Never runs, since a file that calls it does not compile.
    @_alwaysEmitIntoClient
    public func new(_: Int) -> ObjectBacking { fatalError() }
}
