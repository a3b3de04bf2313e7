import SchemaCompiler
import SchemaIR

/// Picks the stores older than a release whose way to the present schema has to be followed.
///
/// A store that lacks one of the release's migrations takes it on either route, and is then like any store that has just
/// taken it. So only the stores since the last shared migration matter, which keeps the cost apart from the history's length.
struct AncestorSearch {
    private let history: SchemaHistory
    private let past: SchemaHistory
    /// How many migrations the two histories start with in common.
    private let shared: Int
    /// The shared migrations that no longer replace some nils, because the value is now optional again, and those values.
    private var unfilled: [Int: Set<SchemaChange.Subject>] = [:]
    /// The same for the values that a migration adds, which a store may have had before it as optional ones.
    private var added: [Int: Set<SchemaChange.Subject>] = [:]

    init(before past: SchemaHistory, onTheWayTo history: SchemaHistory) {
        (self.history, self.past) = (history, past)
        shared = zip(past.migrations, history.migrations).prefix { $0.name == $1.name }.count
        let steps: [MigrationStep] = history.route(from: past.schema, applied: Set(past.names))
        let diff = SchemaDiff(from: past.schema, to: history.schema.recallingRenames(along: steps))
        var subjects: [SchemaChange.Subject] = diff.changes.filter { $0.kind == .madeOptional }
            .compactMap { diff.matching.formerly($0.subject) }
        var stage: Schema = past.schema
        for (offset, migration) in past.migrations.enumerated().reversed() where !subjects.isEmpty {
            let recorded = SchemaMatching(from: migration.from, to: migration.to)
            subjects = subjects.compactMap(SchemaMatching(from: migration.to, to: stage).formerly)
            let new: [SchemaChange.Subject] = subjects.filter { recorded.formerly($0) == nil }
            if !new.isEmpty { added[offset] = Set(new) }
            (subjects, stage) = (subjects.compactMap(recorded.formerly), migration.from)
            if migration.format > 1, !subjects.isEmpty { unfilled[offset] = Set(subjects) }
        }
    }

    /// The schema that the last shared migration left.
    var recorded: Schema? { past.migrations.prefix(shared).last?.to }

    private func names(before offset: Int) -> Set<String> { Set(past.migrations.prefix(offset).flatMap(\.names)) }

    private func possibilities(of schema: Schema, before offset: Int) -> PossibleAncestors {
        PossibleAncestors(of: schema, since: past.migrations.prefix(offset).last?.to)
    }

    /// Those that matter of the stores that are known.
    func among(_ known: [Revision]) -> [Ancestor] {
        let own: Set<String> = Set(past.names)
        var seen: Set<[String]> = []
        // A release may have changed more since its last migration, so no known store need be as that leaves one.
        var oldest: (next: Int, label: String)?
        let found: [Ancestor] = known.compactMap { revision in
            let applied: Set<String> = Set(revision.applied(in: history))
            let next: Int = past.migrations.firstIndex { !applied.contains($0.name) } ?? past.migrations.count
            guard applied.isSubset(of: own), past.migrations.dropFirst(next).first?.retired.isEmpty != false else {
                return nil
            }
            if next < oldest?.next ?? shared { oldest = (next, revision.label) }
            if next < shared, applied == names(before: next) {
                // A store of another branch keeps what the migration does not know.
                let changes: [SchemaChange] = SchemaDiff(from: revision.schema, to: past.migrations[next].from).changes
                guard keepsNil(changes, before: next) || changes.contains(where: \.kind.isRemoval) else { return nil }
            }
            guard seen.insert([revision.schema.json(.recorded).text] + applied.sorted()).inserted else { return nil }
            return Ancestor(schema: revision.schema, applied: applied, label: revision.label)
        }
        guard let (next, label) = oldest else { return found }
        let relays: [Int] = unfilled.keys.sorted().filter { offset in
            guard (next + 1..<shared).contains(offset) else { return false }
            let gap = SchemaDiff(from: past.migrations[offset - 1].to, to: past.migrations[offset].from)
            return keepsNil(gap.changes, before: offset)
        }
        return found
            + (relays + [shared]).map {
                Ancestor(schema: past.migrations[$0 - 1].to, applied: names(before: $0), label: label)
            }
    }

    /// Whether a store that is short of a migration's start by these changes now keeps a nil that it used to lose there.
    private func keepsNil(_ changes: [SchemaChange], before offset: Int) -> Bool {
        changes.contains { $0.kind == .madeRequired && unfilled[offset]?.contains($0.subject) == true }
    }

    /// The stores that the migrations vouch for, whether or not a release had just these schemas. A branch starts at one.
    var branchPoints: [Ancestor] {
        past.migrations.indices.dropFirst(shared).map {
            Ancestor(schema: past.migrations[$0].from, applied: names(before: $0))
        }
    }

    /// The stores that there may be, where nothing says which there are.
    var possible: [Ancestor] {
        var found: [Ancestor] = recorded.map { [Ancestor(schema: $0, applied: names(before: shared))] } ?? []
        for offset in shared...past.migrations.count {
            let ancestors: PossibleAncestors = possibilities(
                of: past.migrations.dropFirst(offset).first?.from ?? past.schema, before: offset)
            let lookalikes: [Schema] =
                offset == past.migrations.count
                ? history.migrations.dropFirst(shared).prefix(1).flatMap(ancestors.resembling) : []
            found += (ancestors.schemas + lookalikes).map { Ancestor(schema: $0, applied: names(before: offset)) }
        }
        for (offset, subjects) in unfilled.sorted(by: { $0.key < $1.key }) where offset < shared {
            let start: Schema = past.migrations[offset].from
            let earlier: Schema = possibilities(of: start, before: offset).withNils(in: subjects.contains)
            if earlier != start { found.append(Ancestor(schema: earlier, applied: names(before: offset))) }
        }
        for (offset, subjects) in added.sorted(by: { $0.key < $1.key }) where offset < shared {
            let migration: Migration = past.migrations[offset]
            let end: Schema = PossibleAncestors(of: migration.to, since: migration.from).withNils(in: subjects.contains)
            guard end != migration.to else { continue }
            let ahead: Schema = IntermediateSchema(from: migration.from, toward: end, reading: nil).schema
            found.append(Ancestor(schema: ahead, applied: names(before: offset)))
        }
        return found
    }
}
