// `minVersion` and `version` are the two ends of the range of releases that may use a store.
extension SchemaDraft {
    func checkMinVersion() {
        guard let minVersion, let node = documents.lazy.compactMap({ $0["minVersion"] }).first else { return }
        guard let versionNode = documents.lazy.compactMap({ $0["version"] }).first else {
            return log.report(
                .invalidMinVersion, "schema '\(name)' has a 'minVersion', but no 'version'", at: node.position,
                fix: "add 'version: \(minVersion)' or higher, and raise it with each release that changes the schema")
        }
        guard let version, minVersion > version else { return }
        log.report(
            .invalidMinVersion, "'minVersion' is \(minVersion), which is above the version, \(version)",
            at: node.position,
            fix: "write the oldest version that may use this schema's stores, which is \(version) at most",
            notes: [Diagnostic.Note("the version is here", at: versionNode.position)])
    }
}
