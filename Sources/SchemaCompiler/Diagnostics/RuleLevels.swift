/// What a project makes of each warning: nothing, a warning or an error.
package struct RuleLevels: Hashable, Sendable {
    package enum Level: String, CaseIterable, Sendable {
        case off, warning, error
    }

    private let levels: [Rule: Level]

    /// The keys are among `Rule.warnings`. The others keep their defaults.
    package init(_ levels: [Rule: Level] = [:]) { self.levels = levels }

    package subscript(rule: Rule) -> Level {
        guard rule.severity == .warning else { return .error }
        return levels[rule] ?? (Rule.optional.contains(rule) ? .off : .warning)
    }

    /// The findings without those that are off, and with the severity that the project gives them.
    package func apply(to diagnostics: [Diagnostic]) -> [Diagnostic] {
        diagnostics.compactMap { diagnostic in
            var leveled: Diagnostic = diagnostic
            switch self[diagnostic.rule] {
            case .off: return nil
            case .warning: break
            case .error: leveled.rule = Rule(diagnostic.rule.id, .error)
            }
            return leveled
        }
    }
}
