import SchemaCompiler
import SchemaIR
import SchemaStore

/// Takes the place of each `set` that is assumed, and so is left to its tests. It gives each row some valid value, so
/// that the rest of the migration is still tried on all the rows.
struct StandIns {
    private(set) var history: SchemaHistory
    private var attributes: [(attribute: Attribute, index: SchemaIndex)] = []

    init(for original: SchemaHistory) {
        history = original
        for (offset, migration) in original.migrations.enumerated() where !migration.assumed.isEmpty {
            let step = MigrationStep(from: migration.from, to: migration.to, migration: migration)
            for key in Set(migration.assumed.flatMap(step.sql(excusedBy:))).sorted() {
                let parts: [String] = key.split(separator: ".").map(String.init)
                guard parts.count == 2, let sql = migration.values[key],
                    let attribute = step.diff.matching.new.attribute(at: PropertyPath(parts[0], parts[1]))
                else { continue }
                // The author's text stays, since the route depends on what it names.
                history.migrations[offset].values[key] =
                    "CASE WHEN 0 THEN (\(sql)\n) ELSE schemagen_stand_in(\(attributes.count), \(Column.key)) END"
                attributes.append((attribute, step.diff.matching.new))
            }
        }
    }

    func define(in connection: Connection) throws {
        let makers: [(Int64) -> SQLValue] = attributes.map { attribute, index in
            let sizes = ValueSizes(index)
            return { key in
                var sampler = ValueSampler(index: index, sizes: sizes, random: SampleRandom(seed: UInt64(key)))
                return sampler.ordinary(attribute, serial: Int(key)) ?? .null
            }
        }
        try connection.addFunction("schemagen_stand_in", arguments: 2) {
            makers[Int($0[0].integer ?? 0)]($0[1].integer ?? 0)
        }
    }
}
