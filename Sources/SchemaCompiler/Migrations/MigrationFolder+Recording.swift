import SchemaIR

extension MigrationFolder {
    /// A new last migration, from where a store of `old` stands once it has taken all the others.
    package func draft(named name: String, from old: Schema, applied: Set<String>, to current: Schema) -> MigrationDraft
    {
        let earlier: [MigrationFile] = chain(after: nil)
        let from: Schema = SchemaHistory(current, migrations: earlier.map(\.migration)).end(
            reachedFrom: old, applied: applied)
        return MigrationDraft(
            name: name, number: (files.last?.number ?? 0) + 1, after: earlier.last?.name, from: from, to: current,
            replacing: nil)
    }

    /// Records a migration again at the end, and after it those that follow it, each with its decisions.
    package func drafts(moving file: MigrationFile, from old: Schema?, to current: Schema) -> [MigrationDraft] {
        let moved: [MigrationFile] = [file] + chain(after: file.name, without: [file.name])
        let earlier: [MigrationFile] = chain(after: nil, without: Set(moved.map(\.name)))
        let ancestors: Int =
            earlier.firstIndex { $0.name == file.after }.map { $0 + 1 } ?? (file.after == nil ? 0 : earlier.count)
        // The migrations of the other branch, which these were recorded without.
        let others: [Migration] = earlier.dropFirst(ancestors).map(\.migration)
        let highest: Int = files.filter { other in !moved.contains { $0.name == other.name } }.last?.number ?? 0
        var drafts: [MigrationDraft] = []
        for var step in moved {
            let isFirst: Bool = step.name == file.name
            let from: Schema = (isFirst ? old ?? step.from : step.from).rebased(
                over: others, taking: drafts.map(\.migration), since: file.from)
            var to: Schema = step.to.rebased(
                over: others, taking: drafts.map(\.migration) + [step.migration], since: file.from)
            // Mending a fork leaves what each step does as it was. What the branches changed later follows by itself.
            if step.name == moved.last?.name, others.isEmpty {
                let edits: SchemaMatching = SchemaMatching(from: to, to: current)
                for offset in step.values.indices {
                    step.values[offset].key = edits.translate(key: step.values[offset].key)
                }
                to = current
            }
            drafts.append(
                MigrationDraft(
                    name: step.name, number: max(step.number, (drafts.last?.number ?? highest) + 1),
                    after: drafts.last?.name ?? earlier.last?.name, from: from, to: to, replacing: step,
                    isMend: !others.isEmpty && (old == nil || !isFirst)))
        }
        return drafts
    }
}

extension SchemaMatching {
    /// A key of `set`, under the names that its entity and property have now.
    fileprivate func translate(key: String) -> String {
        let parts: [String] = key.split(separator: ".").map(String.init)
        guard parts.count == 2, let name = newName(ofProperty: parts[1], of: parts[0]) else { return key }
        return PropertyPath(entities.translate(parts[0]), name).description
    }
}
