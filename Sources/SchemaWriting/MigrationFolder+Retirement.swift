import SchemaCompiler
import SchemaIR

extension MigrationFolder {
    /// The name and the text of the file that stands for the migrations up to one, and their names.
    package func retirement(through last: MigrationFile) -> (fileName: String, text: String, names: [String]) {
        let retired: [String] = (chain(after: nil).prefix { $0.name != last.name } + [last]).flatMap(\.names)
        let lines: [String] =
            [
                "# Written by 'schemagen migration retire'. A store that lacks one of these is refused as too old.",
                "retired:",
            ] + retired.map { "  - " + YAMLText.scalar($0) }
            + ["schema: |  # As the last of them left it. Do not edit it."]
            + RecordedSchema.lines(of: last.to).map { "  " + $0 }
        return (
            MigrationFile.stem(number: last.number, name: last.name) + ".retired.yaml",
            lines.map { $0 + "\n" }.joined(), retired
        )
    }
}
