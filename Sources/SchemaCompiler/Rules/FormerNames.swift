extension SchemaDraft {
    /// Checks the `renamedFrom` of the declarations of one scope.
    func checkFormerNames(_ drafts: [Draft]) {
        var claims: [String: Draft] = [:]
        for draft in drafts where !draft.naming.renamedFrom.isEmpty {
            for former in draft.naming.renamedFrom {
                if former == draft.name {
                    log.report(
                        .invalidRename, "'\(draft.path)' lists its own name as a former one",
                        at: draft.position(of: "renamedFrom"),
                        fix: "list only the names that it had before")
                } else if let first = claims.updateValue(draft, forKey: former), first !== draft {
                    log.report(
                        .invalidRename,
                        "'\(draft.path)' and '\(first.path)' both claim the former name \(former.quotedForMessage)",
                        at: draft.position(of: "renamedFrom"),
                        fix: "keep it on the one that should receive the stored data",
                        notes: [first.note()])
                }
            }
        }
        checkForSwaps(among: drafts, claims: claims)
    }

    /// A former name applies only where a store lacks the new one. So where names go round in a circle, a store that has
    /// them all would keep each value under its old name, and nothing would seem to have changed.
    private func checkForSwaps(among drafts: [Draft], claims: [String: Draft]) {
        var seen: Set<String> = []
        for first in drafts where claims[first.name] != nil && seen.insert(first.name).inserted {
            var circle: [Draft] = [first]
            while let next = claims[circle[circle.count - 1].name], seen.insert(next.name).inserted {
                circle.append(next)
            }
            guard circle.count > 1, claims[circle[circle.count - 1].name] === first else { continue }
            log.report(
                .invalidRename,
                "\(Spelling.list(circle.map { "'\($0.path)'" }, joinedBy: "and")) swap names, which 'renamedFrom' cannot do in one step",
                at: first.position(of: "renamedFrom"),
                fix:
                    "rename one at a time: record each with 'schemagen migration add', and then remove its 'renamedFrom'",
                notes: circle.dropFirst().map { $0.note() })
        }
    }
}
