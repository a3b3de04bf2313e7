import SchemaIR

extension [Migration] {
    /// What an app is given of each, which `Migration(json:after:)` reads. It is empty for a retired one.
    ///
    /// Only the first has a whole schema. Each later one starts from the end of the one before, which it names, so that
    /// lines which a merge has put between the two change nothing.
    package var embeddedTexts: [String] {
        let texts = RecordedTexts()
        var previous: Migration?
        return map { migration in
            guard migration.retired.isEmpty else { return "" }
            defer { previous = migration }
            let decisions = JSON([
                "name": .string(migration.name),
                "after": previous.map { .string($0.name) },
                "allow": .strings(migration.allowed),
                "set": JSON(sorting: migration.values),
                "repair": .strings(migration.repairs),
                "ifUnsure": migration.ifUnsure.map { .string($0.rawValue) },
                "format": migration.format == 1 ? nil : .integer(migration.format),
                "cascade": migration.cascades.isEmpty ? nil : .strings(migration.cascades),
                "postgresSet": migration.postgres.values.isEmpty ? nil : JSON(sorting: migration.postgres.values),
                "postgresRepair": migration.postgres.repairs.isEmpty ? nil : JSON(sorting: migration.postgres.repairs),
            ])
            let from: String = texts.text(of: migration.from, over: previous?.to)
            let to: String = texts.text(of: migration.to, over: migration.from)
            return "\(decisions.text.dropLast()),\"from\":\(from),\"to\":\(to)}"
        }
    }
}

extension JSON {
    fileprivate init(sorting texts: [String: String]) {
        self = .object(texts.sorted(on: \.key).map { Member($0.key, .string($0.value)) })
    }
}
