import SchemaIR
import SchemaSQL

/// What one of a migration's statements writes, going by its words.
struct RepairEffect {
    enum Action { case insert, update, delete, other }

    private(set) var action: Action = .other
    /// In lower case, as are the columns.
    private(set) var table: String = ""
    /// Those that an UPDATE assigns.
    private(set) var columns: Set<String> = []
    /// Whether it can remove rows of its table, or sets up a trigger that can remove any.
    private(set) var removesRows: Bool = false
    /// Whether it reads other rows than the one that it writes.
    let hasQuery: Bool
    private var createsTemporaryTable: Bool = false

    init(of sql: String) {
        let all: [String] = SQLToken.all(in: sql).map { $0.text.lowercased() }
        hasQuery = all.contains("select") || all.first == "update" && all.contains("from")
        var depth: Int = 0
        let outer: [String] = all.filter { word in
            depth += word == "(" ? 1 : word == ")" ? -1 : 0
            return depth == 0
        }
        let verbs: [String: Action] = [
            "insert": .insert, "replace": .insert, "update": .update, "delete": .delete, "create": .other,
            "drop": .other,
            "select": .other,
        ]
        guard let start = outer.firstIndex(where: { verbs[$0] != nil }) else { return }
        var rest: ArraySlice<String> = outer[(start + 1)...]
        action = verbs[outer[start]] ?? .other
        removesRows =
            ["delete", "replace"].contains(outer[start]) || rest.starts(with: ["or", "replace"])
            || outer.starts(with: ["drop", "table"])
            || outer[start] == "create" && outer.contains("trigger") && deletes(in: outer)
        createsTemporaryTable = outer[start] == "create" && ["temp", "temporary"].contains(rest.first)
        if rest.first == "or" { rest = rest.dropFirst(2) }
        rest = rest.drop { ["into", "from", "temp", "temporary", "table", "if", "not", "exists"].contains($0) }
        if rest.dropFirst().first == "." { rest = rest.dropFirst(2) }
        table = SQLToken.unquoted(rest.first ?? "")
        guard action == .update else { return }
        let assignments: ArraySlice<String> = rest.drop { $0 != "set" }.prefix { $0 != "where" && $0 != "from" }
        let targets: [String] = zip(assignments, assignments.dropFirst()).filter { $0.0 == "set" || $0.0 == "," }.map(
            \.1)
        // `SET (a, b) = …` hides its columns in brackets.
        columns = Set((targets.contains(")") ? all : targets).map(SQLToken.unquoted))
    }

    private func deletes(in trigger: [String]) -> Bool {
        trigger.drop { $0 != "begin" }.contains { $0 == "delete" || $0 == "replace" }
    }
}

extension Migration {
    /// Whether its SQL can delete rows that a store had.
    package var deletesRows: Bool {
        let effects: [RepairEffect] = repairs.map(RepairEffect.init)
        return !cascades.isEmpty
            || effects.contains { effect in effect.removesRows && !effects.contains { $0.makesScratch(effect.table) } }
    }
}

extension RepairEffect {
    fileprivate func makesScratch(_ name: String) -> Bool { createsTemporaryTable && table == name }
}
