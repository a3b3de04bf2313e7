import SchemaCompiler
import SchemaIR
import SchemaStore
import Testing

@Suite struct BoundMessageTests {
    @Test(arguments: [
        ("{ type: Date, max: 2020-01-01 }", SQLValue.real(1e9), "is above its max of 2020-01-01"),
        ("{ type: 'Date?', min: '2020-01-01T09:30:00Z' }", .real(0), "is below its min of 2020-01-01T09:30:00Z"),
        ("T", .text(#"{"at":1e9}"#), "has a field 'at' that is above its max of 2020-01-01"),
        ("{ type: TimeInterval, max: 1.5 }", .real(2), "is above its max of 1.5"),
    ])
    func aBoundIsShownAsASchemaWritesIt(declaration: String, value: SQLValue, explanation: String) throws {
        let schema = try Compiler.schema(
            """
            schema: S
            structs: { T: { at: { type: Date, max: 2020-01-01 } } }
            entities: { A: { attributes: { a: \(declaration) } } }
            """)
        let problem = SchemaIndex(schema).problem(with: value, for: schema.entities[0].attributes[0])
        #expect(problem?.explanation == explanation)
    }
}
