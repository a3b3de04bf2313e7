import SchemaIR

/// One Swift file that holds the models of all the given schemas.
package func swiftSource(for histories: [SchemaHistory]) -> String {
    histories.map { "// \($0.schema.name)\n" }.joined()
}
