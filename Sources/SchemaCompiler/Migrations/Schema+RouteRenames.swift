import SchemaIR

extension Schema {
    /// This schema with the names that its declarations had at the start of a route among their former ones, so that
    /// a comparison with that start sees the renames which only the migrations remember.
    package func recallingRenames(along steps: [MigrationStep]) -> Schema {
        recallingRenames(
            through: steps.map(\.diff.matching.old.schema) + steps.suffix(1).map(\.diff.matching.new.schema))
    }
}
