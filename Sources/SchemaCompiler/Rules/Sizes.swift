// Declarations that are too large for SQLite or for Swift.
extension SchemaDraft {
    func checkSizes() {
        var reported: Set<String> = []
        for entity in entities.filter({ !$0.isAbstract || $0.hasSnapshot }) {
            let count: Int = entity.lineage.reduce(0) { count, owner in
                count + owner.attributes.count + owner.relationships.count
            }
            guard count > Limits.parameters, reported.insert(entity.lineage.last?.name ?? "").inserted else { continue }
            reportParameters(count, "attributes and relationships", of: entity, fix: "group attributes into structs")
        }
        checkColumnCounts(except: reported)
        for type in structs where type.fields.count > Limits.parameters {
            reportParameters(type.fields.count, "fields", of: type, fix: "group fields into smaller structs")
        }
    }

    private func reportParameters(_ count: Int, _ what: String, of type: TypeDraft, fix: String) {
        log.report(
            .limitExceeded, "'\(type.name)' has \(count) \(what), and Swift allows an initialiser \(Limits.parameters)",
            at: type.position, fix: fix)
    }

    /// A root entity and all that inherit from it share one table.
    private func checkColumnCounts(except reported: Set<String>) {
        var columns: [String: Int] = [:]
        var parents: Set<String> = []
        for entity in entities {
            let root: String = entity.lineage.last?.name ?? entity.name
            if entity.parent != nil { parents.insert(root) }
            var count: Int =
                entity.attributes.count { !$0.isTransient } + entity.attributes.count { $0.ignoring != nil }
            for side in entity.relationships where !side.isToMany {
                count += side.inverse?.relationship?.order == .manual ? 2 : 1
            }
            columns[root, default: 1] += count
        }
        for entity in entities {
            let count: Int = (columns[entity.name] ?? 0) + (parents.contains(entity.name) ? 1 : 0)
            guard count > Limits.columns, !reported.contains(entity.name) else { continue }
            log.report(
                .limitExceeded,
                "the table of '\(entity.name)' needs \(count) columns, and the limit is \(Limits.columns)",
                at: entity.position, fix: "group attributes into structs, or move some to a related entity")
        }
    }
}
