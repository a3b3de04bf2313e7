import SchemaIR

/// One of a migration's `tests`: some rows, and what a query must find once the migration has run on them.
package struct MigrationTest: Sendable {
    private static let keys: [String] = ["given", "query", "expect"]

    /// SQL for the tables as they were.
    package let given: [YAMLNode]
    /// A query of the tables as they become.
    package let query: YAMLNode
    /// The rows that it must give, in order.
    package let expected: [[YAMLNode]]
    package let expectation: SourcePosition

    init?(_ node: YAMLNode, log: DiagnosticLog) {
        let errors: Int = log.errorCount
        let test = YAMLMapping(node, for: "a test", keys: MigrationTest.keys, log: log)
        let examples: [String] = ["INSERT INTO Ride (km) VALUES (2.5)", "SELECT metres FROM Ride", "[[2500]]"]
        let parts: [YAMLNode] = zip(MigrationTest.keys, examples).compactMap {
            test.require($0, of: "this test", at: node.position, example: $1)
        }
        guard parts.count == 3, test.text("query") != nil else { return nil }
        (given, query, expectation) = (test.scalars("given"), parts[1], parts[2].position)
        expected = parts[2].items.map { $0.kind == .list ? $0.elements : [$0] }
        for value in expected.joined() where !value.isNull { _ = value.text(for: "a value of 'expect'", log: log) }
        if log.errorCount > errors { return nil }
    }
}
