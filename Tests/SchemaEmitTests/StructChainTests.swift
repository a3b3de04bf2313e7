import SchemaCompiler
import SchemaEmit
import SchemaIR
import Testing

@Suite struct StructChainTests {
    /// Walking the chain anew from each struct would take minutes at this length.
    @Test(.timeLimit(.minutes(1)), arguments: [("Int", 10_002), ("X", 1)])
    func aStructIsHashableUnlessItReachesAnExternalType(end: String, hashable: Int) throws {
        let chain = (0..<10_000).map { "  T\($0): { a: T\($0 + 1) }\n" }.joined()
        let schema = try Compiler.schema(
            "schema: S\nexternalTypes: X\nstructs:\n\(chain)  T10000: { a: \(end), b: [T0] }\n  Tree: { a: [Tree] }\n")
        let lines = swiftSource(for: [SchemaHistory(schema)]).utf8.split(separator: UInt8(ascii: "\n"))
        #expect(lines.count { String(decoding: $0, as: UTF8.self).contains("Swift.Hashable") } == hashable)
    }
}
