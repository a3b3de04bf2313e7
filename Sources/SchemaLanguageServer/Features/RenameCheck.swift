import SchemaCompiler
import SchemaGate
import SchemaIR

/// Compiles the result of a rename. It must have no new error, differ in nothing but the name, and take no data from
/// the stores of the latest releases.
struct RenameCheck {
    struct Objection {
        let reason: String
        /// Whether it is that former names contradict one another.
        var isClash: Bool = false
    }

    private let symbol: Symbol
    private let analysis: Analysis
    /// Nil if the schema has errors.
    private let before: Schema?
    private var migrations: [Migration] = []
    private var releases: [Revision] = []

    init(of symbol: Symbol, in analysis: Analysis, scope: Scope) {
        (self.symbol, self.analysis, before) = (symbol, analysis, analysis.checked(symbol.schema))
        let log = DiagnosticLog()
        guard before != nil,
            let folder = try? MigrationFolder(
                of: symbol.schema.name, in: symbol.schema.sourceMap, edited: scope.documents.files, log: log),
            log.errorCount == 0
        else { return }
        (migrations, releases) = (folder.chain(after: nil).map(\.migration), folder.latestReleases.map(Revision.init))
    }

    var knowsReleases: Bool { !releases.isEmpty }

    /// Why the edits should not be made.
    /// Without `recordsName`, the result differs from the present schema as if one declaration had replaced another.
    func objection(to edits: [Edit], recordsName: Bool = true) -> Objection? {
        let result = Analysis(analysis.files.map { analysis.text(of: $0).applying(edits) })
        if let error = newError(in: result) {
            return Objection(
                reason: "that would be an error: \(error.message); \(error.fix)", isClash: error.rule == .invalidRename)
        }
        guard let before, let after = result.schema(holding: symbol.declaration.text.path).flatMap(result.checked)
        else {
            return nil
        }
        let known: Set<String> = Set(removals(onTheWayTo: before).map(\.change.id))
        if let (release, loss) = removals(onTheWayTo: after).first(where: { !known.contains($0.change.id) }) {
            return Objection(
                reason: "a store of \(release) would lose data: \(loss.summary); record the changes so far with "
                    + "'schemagen migration add' first")
        }
        guard recordsName else { return nil }
        return SchemaDiff(from: before, to: after).changes.first { !isExpected($0, in: after) }
            .map { Objection(reason: "that would change more than the name: \($0.summary)") }
    }

    /// Errors are counted by rule, since the message of an old one may have the new name in it.
    private func newError(in result: Analysis) -> Diagnostic? {
        let known: [Rule: [Diagnostic]] = Dictionary(grouping: analysis.compilation.diagnostics, by: \.rule)
        let found: [Rule: [Diagnostic]] = Dictionary(grouping: result.compilation.diagnostics, by: \.rule)
        let suspects: [Diagnostic] = result.compilation.diagnostics.filter {
            $0.isError && found[$0.rule, default: []].count > known[$0.rule, default: []].count
        }
        return suspects.first { new in !known[new.rule, default: []].contains { $0.message == new.message } }
            ?? suspects.first
    }

    /// A removal has the name that the store knows, which no rename changes.
    private func removals(onTheWayTo schema: Schema) -> [(release: String, change: SchemaChange)] {
        var history = SchemaHistory(schema)
        history.migrations = migrations
        return releases.flatMap { release in
            history.route(from: release.schema, applied: Set(release.applied(in: history))).suffix(1)
                .flatMap(\.diff.changes).filter(\.kind.isRemoval).map { (release.label, $0) }
        }
    }

    private func isExpected(_ change: SchemaChange, in schema: Schema) -> Bool {
        let isInValues: Bool = symbol.draft.kind == .enumCase || symbol.draft.kind == .field
        switch change.kind {
        case .entityRenamed, .attributeRenamed, .relationshipRenamed, .typeRenamed, .caseRenamed, .fieldRenamed,
            .swiftNameChanged:
            return true
        case .transientChanged: return !symbol.draft.isStored || symbol.draft is TypeDraft || isInValues
        case .defaultChanged:
            // The default of an enum or a struct spells out the names of its cases and fields.
            let holders: [Attribute] =
                schema.entities.filter { $0.name == change.subject.name }.flatMap(\.attributes)
                + schema.structs.filter { $0.name == change.subject.name }.flatMap(\.fields)
            return isInValues && holders.contains { $0.name == change.subject.member && $0.type.leaf.scalar == nil }
        default: return false
        }
    }
}
