import SchemaCompiler
import SchemaIR

extension Command {
    static let ir: Command = Command(
        name: "ir", operands: ["[SCHEMA]"], summary: "Print a resolved schema as JSON",
        details: """
            Every inverse is named on both sides, and keys that have their default value are left out.
            Several schemas are printed as an array.
            """
    ) { arguments, console in
        let schemas: [JSON] = try Compilation.load(schema: arguments.operands.first).schemas.map { $0.json(.full) }
        console.print((schemas.count == 1 ? schemas[0] : .array(schemas)).prettyText)
        return .success
    }
}
