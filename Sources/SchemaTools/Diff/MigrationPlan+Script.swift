import SchemaIR
import SchemaStore

extension MigrationPlan {
    /// The plan as a script to read. Its checks are queries that must find no row.
    package var script: String {
        (repairs + operations).compactMap { operation -> String? in
            switch operation {
            case .repair(let text): "-- Repair\n\(text.hasSuffix(";") ? text : text + "\n;")"
            case .check(let check) where check.onlyIfRepaired.isEmpty:
                "-- Must find no row: \(check.problem.split(whereSeparator: \.isNewline).joined(separator: " "))\n"
                    + check.query.readableText + ";"
            case .run(let sql, _, _): sql.readableText + ";"
            case .alter(let alterations): alterations.map { $0.sql.text + ";" }.joined(separator: "\n")
            default: nil
            }
        }
        .map { $0 + "\n" }.joined()
    }
}

extension SQL {
    /// The text, with a comment that gives any bound values.
    fileprivate var readableText: String {
        let values: [String] = bindings.compactMap { binding in
            switch binding {
            case .value(.real(let real)): String(real)
            case .value(.text(let text)): JSON.string(text).text
            default: nil
            }
        }
        return values.isEmpty ? text : "-- Bound: \(values.joined(separator: ", "))\n\(text)"
    }
}
