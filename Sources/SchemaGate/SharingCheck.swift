import SchemaCompiler
import SchemaIR

/// Checks that each earlier revision which `minVersion` admits could use the present schema's stores, by the judgement that its
/// app would make on opening one.
struct SharingCheck {
    let gate: Gate

    /// The latest releases do not speak for the others here, since `minVersion` may have been lowered. Only the highest that
    /// fails is reported: a `minVersion` above it leaves out the rest too.
    func checkReleases() {
        let releases: [ReleaseRecord] = gate.folder.releases.sorted { $0.schema.version ?? 0 > $1.schema.version ?? 0 }
        for release in releases where !check(Revision(release)) { return }
    }

    /// - Returns: Whether the promise holds, or none is made.
    @discardableResult
    func check(_ old: Revision) -> Bool {
        let schema: Schema = gate.history.schema
        guard let minVersion = schema.minVersion, schema.promisesStore(to: old.schema) else { return true }
        let version: Int = old.schema.version ?? 0
        let promise: String =
            "'minVersion: \(minVersion)' admits \(old.label), of version \(version), but it cannot share"
        let raise: String =
            "write \(version == schema.version ? "'version: \(version + 1)' and " : "")'minVersion: \(version + 1)'"
            + ", which keeps that release out of the store"
        let errors: Int = gate.log.errorCount
        let diff = SchemaDiff(from: old.schema, to: schema)
        for change in diff.changes {
            guard let obstacle = diff.sharingObstacle(to: change) else { continue }
            gate.log.report(
                .unsharedChange,
                "\(promise) \(change.id): \(change.summary)" + (obstacle.reason.map { "; \($0)" } ?? ""),
                at: gate.map.position(of: change.subject), fix: (obstacle.wayOut.map { "\($0); or " } ?? "") + raise)
        }
        let applied: [String] = old.applied(in: gate.history)
        for file in gate.folder.files where !applied.contains(file.name) {
            gate.log.report(
                .unsharedChange, "\(promise) a store that has had the migration '\(file.name)', which it does not know",
                at: file.source.start, fix: raise)
        }
        return gate.log.errorCount == errors
    }
}

extension SharingObstacle {
    /// What sets the change apart from those of its kind that can be shared.
    package var reason: String? {
        switch self {
        case .kindOfChange: nil
        case .subclassOfOldEntity: "an older release would meet rows of a subclass that it does not know"
        case .linkToOldEntity: "it links to an older entity, whose deletes would leave those links dangling"
        case .noConstantDefault:
            "it is required and has no constant default, so an older release's inserts would lack a value"
        case .requiredInSubclass: "a subclass's column has no DEFAULT, so an older release's inserts would lack a value"
        case .inexactDefault: "its default has no exact SQL literal, so an older release's inserts would lack a value"
        case .onUpdate: "an older release would not set it at a save"
        case .ignoring: "an older release would not write its folded key"
        case .siblingName: "its table had a column of that name, which is renamed"
        }
    }

    fileprivate var wayOut: String? {
        switch self {
        case .noConstantDefault, .requiredInSubclass, .inexactDefault: "make it optional"
        case .siblingName: "give it another name, and this one as its 'swiftName'"
        case .kindOfChange, .subclassOfOldEntity, .linkToOldEntity, .onUpdate, .ignoring: nil
        }
    }
}
