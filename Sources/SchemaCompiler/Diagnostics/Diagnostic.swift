/// One finding about a file.
package struct Diagnostic: Hashable, Sendable {
    /// Another place that has a part in the finding.
    package struct Note: Hashable, Sendable {
        package var message: String
        package var position: SourcePosition

        package init(_ message: String, at position: SourcePosition) {
            self.message = message
            self.position = position
        }
    }

    package var rule: Rule
    package var message: String
    package var position: SourcePosition
    /// What to do about it.
    package var fix: String
    package var notes: [Note]
    /// The edits that each carry out the fix, for an editor to offer.
    package var remedies: [Remedy]

    package init(
        _ rule: Rule, _ message: String, at position: SourcePosition, fix: String, notes: [Note] = [],
        remedies: [Remedy] = []
    ) {
        self.rule = rule
        self.message = message
        self.position = position
        self.fix = fix
        self.notes = notes
        self.remedies = (Remedy(suggestedBy: fix).map { [$0] } ?? []) + remedies
    }

    package var isError: Bool { rule.severity == .error }
}

/// Collects findings, so that one run reports them all.
package final class DiagnosticLog {
    private var found: [Diagnostic] = []
    package private(set) var errorCount: Int = 0
    /// Thousands of misspellings, each compared with thousands of names, would look like a hang.
    private var comparisonsLeft: Int = 200_000

    package init() {}

    /// The findings in source order. One inside an anchor is given once, however many aliases repeat it.
    package var diagnostics: [Diagnostic] {
        var seen: Set<Diagnostic> = []
        return found.filter { seen.insert($0).inserted }.sorted { $0.position < $1.position }
    }

    package func report(
        _ rule: Rule, _ message: String, at position: SourcePosition, fix: String, notes: [Diagnostic.Note] = [],
        remedies: [Remedy] = []
    ) {
        found.append(Diagnostic(rule, message, at: position, fix: fix, notes: notes, remedies: remedies))
        if rule.severity == .error { errorCount += 1 }
    }

    /// The candidate that `word` is probably a misspelling of.
    package func nearest(to word: String, among candidates: @autoclosure () -> [String]) -> String? {
        guard comparisonsLeft > 0 else { return nil }
        let names: [String] = candidates()
        comparisonsLeft -= names.count
        return Spelling.nearest(to: word, among: names)
    }

    /// A fix that suggests the nearest candidate, or else gives the advice.
    package func suggestion(
        for word: String, among candidates: @autoclosure () -> [String], otherwise advice: String
    ) -> String {
        nearest(to: word, among: candidates()).map { "did you mean '\($0)'?" } ?? advice
    }
}
