/// Finds cycles that share no node, each as the edges around it. It does not recurse, since a chain may be long.
func disjointCycles<Edge>(from starts: [String], edges: (String) -> [(edge: Edge, target: String)]) -> [[Edge]] {
    var cycles: [[Edge]] = []
    var finished: Set<String> = []
    for start in starts where !finished.contains(start) {
        var path: [(node: String, untried: ArraySlice<(edge: Edge, target: String)>)] = [(start, edges(start)[...])]
        var taken: [Edge] = []
        var depths: [String: Int] = [start: 0]
        var deepestReported: Int = -1
        while let node = path.last?.node {
            guard let (edge, target) = path[path.count - 1].untried.popFirst() else {
                path.removeLast()
                _ = taken.popLast()
                depths[node] = nil
                finished.insert(node)
                deepestReported = min(deepestReported, path.count - 1)
                continue
            }
            if let depth = depths[target] {
                guard depth > deepestReported else { continue }
                cycles.append(taken[depth...] + [edge])
                deepestReported = path.count - 1
            } else if !finished.contains(target) {
                depths[target] = path.count
                path.append((target, edges(target)[...]))
                taken.append(edge)
            }
        }
    }
    return cycles
}

extension SchemaDraft {
    /// Reports a cycle at its first declaration, with a note at each of the next few.
    func report(cycle: [Draft], _ rule: Rule, _ problem: String, key: String, fix: String) {
        guard let start = cycle.indices.min(by: { cycle[$0].position < cycle[$1].position }) else { return }
        let shown: [Draft] = Array((cycle[start...] + cycle[..<start]).prefix(8))
        let steps: [String] = shown.map(\.path) + (shown.count < cycle.count ? ["..."] : []) + [shown[0].path]
        log.report(
            rule, "\(problem): \(steps.joined(separator: " -> "))", at: shown[0].position(of: key), fix: fix,
            notes: shown.dropFirst().map { $0.note("is part of the cycle") })
    }

    func checkStructCycles() {
        let cycles: [[Draft]] = disjointCycles(from: structs.map(\.name)) { name in
            ((types[name] as? StructDraft)?.fields ?? []).compactMap { field in
                if case .structure(let target) = field.type?.unwrapped { (field, target) } else { nil }
            }
        }
        for cycle in cycles {
            report(
                cycle: cycle, .recursiveStruct, "a struct cannot contain itself", key: "type",
                fix: "hold it in an array, or make it an entity")
        }
    }
}
