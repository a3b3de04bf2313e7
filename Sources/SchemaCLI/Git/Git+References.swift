import SchemaCompiler

// What a revision's name stands for, and why it may stand for nothing.
extension Git {
    /// The two sides of `A...B`, or the one name.
    private var names: [String] {
        guard let dots = revision.firstRange(of: "...") else { return [revision] }
        let other = String(revision[dots.upperBound...])
        return [String(revision[..<dots.lowerBound]), other.isEmpty ? "HEAD" : other]
    }

    /// Whether there is such a revision. There is none before the first commit; any other lack is an error.
    func exists(in top: String) throws(FileError) -> Bool {
        for name in names where try object(name + "^{tree}", in: top) == nil {
            if try object("HEAD", in: top) == nil {
                let isEmpty: Bool = try lines(["rev-list", "--all", "-n1"], in: top).isEmpty
                if isEmpty || names.allSatisfy({ $0 == "HEAD" }) { return false }
            }
            let known: [String] = try lines(["for-each-ref", "--format=%(refname:short)"], in: top)
            let advice: String =
                try isShallow(top)
                ? Git.shallowAdvice
                : Spelling.nearest(to: name, among: known + ["HEAD"]).map { "did you mean '\($0)'?" }
                    ?? "fetch it, or name another"
            throw failure("there is no branch, tag or commit \(name.quotedForMessage); \(advice)")
        }
        return true
    }

    func resolvingMergeBase(in top: String) throws(FileError) -> Git {
        guard names.count == 2 else { return self }
        // During a merge the files already hold both sides, so the base is that of the commit to come.
        let merging: String? = names[1] == "HEAD" ? try object("MERGE_HEAD", in: top) : nil
        let arguments: [String] = ["merge-base", "--end-of-options"] + names + (merging.map { [$0] } ?? [])
        guard let base = try command(in: top).answer(arguments) else {
            let advice: String = try isShallow(top) ? "; " + Git.shallowAdvice : ""
            throw failure("\(names[0]) and \(names[1]) have no commit in common\(advice)")
        }
        return Git(revision: base)
    }

    private static let shallowAdvice: String =
        "this clone is shallow, so fetch all of its history ('fetch-depth: 0' in GitHub Actions)"

    private func failure(_ reason: String) -> FileError {
        FileError("cannot read the git revision \(revision): \(reason)".printable)
    }

    private func object(_ name: String, in top: String) throws(FileError) -> String? {
        try command(in: top).answer(["rev-parse", "--verify", "--quiet", "--end-of-options", name])
    }

    private func isShallow(_ top: String) throws(FileError) -> Bool {
        try lines(["rev-parse", "--is-shallow-repository"], in: top) == ["true"]
    }
}
