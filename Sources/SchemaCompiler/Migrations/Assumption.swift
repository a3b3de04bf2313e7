import SchemaIR

/// The entries of `assume` that name a migration's SQL, for where no change of the schema stands for it.
package enum Assumption {
    package static let repair: String = "repair"
    package static let exampleTest: String =
        "tests: [{ given: \"INSERT INTO …\", query: \"SELECT …\", expect: [[…]] }]"

    package static func id(ofSet key: String) -> String { "set:" + key }
}

extension MigrationStep {
    /// The SQL that an entry of `assume` leaves to the migration's tests: keys of `set`, or `Assumption.repair`.
    package func sql(excusedBy id: String) -> [String] {
        if id == Assumption.repair { return [id] }
        let paths: [PropertyPath] =
            diff.changes.first { $0.id == id && $0.kind != .entityRemoved }?.propertiesToCheck ?? []
        return (migration?.values.keys.sorted() ?? []).filter { key in
            id == Assumption.id(ofSet: key)
                || paths.contains { path in
                    diff.matching.new.family(of: path.entity).contains {
                        expression(for: path.name, of: $0.name)?.key == key
                    }
                }
        }
    }
}
