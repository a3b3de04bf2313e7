import SchemaIR

extension SchemaDiff {
    /// The protocols of mixins that code can no longer use as it did. Only schemas that were read from YAML have mixins.
    package var mixinChanges: [SchemaChange] {
        func change(of name: String, _ summary: String) -> SchemaChange {
            SchemaChange(.mixinChanged, SchemaChange.Subject(.entities, name), .safe, breaksSource: true, summary)
        }
        let mixins: [SchemaChange] = matching.old.schema.mixins.compactMap { mixin in
            guard let successor = matching.new.schema.mixins.first(where: { $0.swiftName == mixin.swiftName }) else {
                return change(of: mixin.name, "the mixin \(mixin.name) is removed or renamed")
            }
            let kept: Set<String> = Set(successor.attributes.map(\.swiftName))
            return mixin.attributes.first { !kept.contains($0.swiftName) }.map {
                change(of: successor.name, "the mixin \(successor.name) no longer has \($0.name)")
            }
        }
        let entities: [SchemaChange] = matching.entities.newNames.compactMap { name, successor in
            let kept: Set<String> = Set(matching.new.mixins(of: successor).map(\.swiftName))
            let present: Set<String> = Set(matching.new.schema.mixins.map(\.swiftName))
            return matching.old.mixins(of: name).first {
                present.contains($0.swiftName) && !kept.contains($0.swiftName)
            }
            .map { change(of: successor, "\(successor) no longer uses the mixin \($0.name)") }
        }
        return (mixins + entities).sorted { $0.id < $1.id }
    }
}

extension SchemaIndex {
    /// With those that the entity inherits.
    fileprivate func mixins(of entity: String) -> [Mixin] {
        let names: [String] = lineage(of: entity).flatMap(\.mixins)
        return schema.mixins.filter { names.contains($0.name) }
    }
}
