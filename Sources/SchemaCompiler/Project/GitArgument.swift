/// `git:REF` or `git:REF:PATH`, as a command or a project file names an earlier revision.
package struct GitArgument: Sendable {
    package static let prefix: String = "git:"

    /// A branch, a tag or a commit. `A...B` is the merge base of two, and `A...` that of A and HEAD.
    package let reference: String
    /// Nil for wherever the schemas are that it is compared with.
    package var path: String?

    /// Nil for text that does not start with `git:`.
    package init?(_ text: String) {
        guard text.hasPrefix(GitArgument.prefix) else { return nil }
        let parts: [Substring] = text.split(separator: ":", maxSplits: 2, omittingEmptySubsequences: false)
        reference = String(parts[1])
        path = parts.count == 3 ? String(parts[2]) : nil
    }

    package var text: String { GitArgument.prefix + reference + (path.map { ":" + $0 } ?? "") }

    /// How to mend it, if git could make nothing of it in any repository.
    package var advice: String? {
        if reference.isEmpty || reference.hasPrefix("...") { return "write git:REF, git:REF... or git:REF:PATH" }
        let name: String = String(reference.reversed().drop { $0 == "." || $0 == "…" }.reversed())
        guard name != reference, name + "..." != reference else { return nil }
        return "did you mean '\(GitArgument.prefix)\(name)...\(path.map { ":" + $0 } ?? "")'?"
    }
}
