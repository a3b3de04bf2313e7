import SchemaCompiler
import SchemaEmit
import SchemaIR
import Testing

@Suite struct MappingTests {
    @Test func anEnumsTypeIsFoundByItsStoredName() async throws {
        let schema = try Compiler.schema(
            """
            schema: S
            enums: { Size: { swiftName: Bulk, cases: [small] }, Colour: [red] }
            structs: { Point: { x: Int } }
            entities: { A: {} }
            """)
        let main = """
            @_spi(V1) @testable import RuntimeSupport
            let types = SSchema._definition.mapping().enumTypes
            precondition(types.count == 2 && types["Size"] is Bulk.Type && types["Colour"] is Colour.Type)
            """
        try await ScratchProgram(["Models.swift": swiftSource(for: [SchemaHistory(schema)]), "main.swift": main]).run()
    }
}
