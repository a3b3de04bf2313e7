import SchemaIR
import SchemaStore

extension QueryCompiler {
    /// An SQL expression that gives a value, and the schema's type for it where there is one.
    struct Operand {
        var sql: SQL
        var type: ValueType?

        /// Decimals are canonical text, which is equal when the numbers are but does not sort as they do.
        var collation: SQL { type?.scalar == .decimal ? " COLLATE schemagen_decimal" : "" }
    }

    mutating func operand(_ term: Term) throws -> Operand {
        switch term {
        case .value(let value): return Operand(sql: "\(value ?? .null)")
        case .model(let model): return Operand(sql: "\(.integer(try key(of: model)))")
        case .key(let path): return Operand(sql: try key(at: path, hidingDeleted: true).sql)
        case .attribute(let path, let slot):
            let (sql, property): (SQL, Property) = try column(at: path, slot: slot)
            return Operand(sql: sql, type: property.owner.attribute(at: slot).declaration.type)
        case .member(let parent, let name, let scalar):
            let whole: Operand = try operand(parent)
            let type: ValueType? = scalar.map(ValueType.scalar) ?? memberType(name, of: whole.type?.unwrapped)
            let encoding: String = scalar?.rawValue ?? (type?.isOptional == true ? "JSON?" : "JSON")
            return Operand(sql: "schemagen_member(\(whole.sql), \(.text(name)), \(.text(encoding)))", type: type)
        case .length(let whole): return Operand(sql: "schemagen_length(\(try operand(whole).sql))")
        case .folded(let text): return Operand(sql: "schemagen_fold(\(try operand(text).sql))")
        case .rank(let value, let cases):
            let branches: [SQL] = cases.enumerated().map { "WHEN \(.literal($1)) THEN \(raw: String($0))" }
            return Operand(sql: "CASE \(try operand(value).sql) \(branches.joined(" ")) END")
        case .count(let path, let slot, let scope, let test):
            return Operand(sql: "(SELECT count(*) FROM (\(try members(path, slot: slot, scope: scope, test))))")
        case .exists, .compare, .isIn, .text, .overlaps, .all, .any, .not:
            return Operand(sql: "coalesce(\(try condition(term)), 0)")
        }
    }

    /// SQL that is true when the term is. Where the term is false it may be null, which only negation must heed.
    mutating func condition(_ term: Term) throws -> SQL {
        switch term {
        case .all(let terms): return QueryCompiler.balanced(try terms.map { try condition($0) }[...], "AND")
        case .any(let terms): return QueryCompiler.balanced(try terms.map { try condition($0) }[...], "OR")
        case .not(let inner): return "(NOT coalesce(\(try condition(inner)), 0))"
        case .exists(let path, let slot, let scope, let test):
            return "EXISTS (\(try members(path, slot: slot, scope: scope, test)))"
        case .compare(_, _, .value(nil)), .compare(.value(nil), _, _): return "0"
        case .compare(let left, .equal, let right): return try equality(left, right)
        case .compare(let left, let comparison, let right):
            let (first, second): (Operand, Operand) = (try operand(left), try operand(right))
            return "\(first.sql)\(first.collation) \(raw: comparison.rawValue) \(second.sql)\(second.collation)"
        case .isIn(let field, let terms):
            let operand: Operand = try operand(field)
            let values: [SQLValue] = try terms.compactMap { term in
                switch term {
                case .model(let model): .integer(try key(of: model))
                case .value(let value): value
                default: nil
                }
            }
            return "\(operand.sql) IN \(list: values)"
        case .text(let field, let test, let text): return textTest(try operand(field).sql, test, text)
        case .overlaps(let term, let isArray, let values, let type):
            let field: Operand = try operand(term)
            // Text is compared by its bytes, unless an external type's own `==` has to decide.
            let isOpaque: Bool = field.type.map(graph.mapping.layout.index.mayHoldExternalType) ?? true
            let arguments: [SQL] = [
                isArray ? field.sql : "'[' || \(field.sql) || ']'",
                "\(.text("[" + values.joined(separator: ",") + "]"))",
                "\(ComparedTypes.shared.number(of: type))", isOpaque ? "0" : "1",
            ]
            return "schemagen_overlap(\(arguments.joined()))"
        case .value, .model, .attribute, .key, .member, .length, .folded, .rank, .count:
            return try operand(term).sql
        }
    }

    private mutating func equality(_ left: Term, _ right: Term) throws -> SQL {
        if case .key(let path) = left, case .model(let model) = right, !graph.isDead(model.node) {
            return "\(try key(at: path, hidingDeleted: false).sql) = \(.integer(try key(of: model)))"
        }
        let (first, second): (Operand, Operand) = (try operand(left), try operand(right))
        if case .value(.null) = right { return "\(first.sql) IS NULL" }
        if case .value = right { return "\(first.sql) = \(second.sql)" }
        return "\(first.sql) IS \(second.sql)"
    }

    /// LIKE would ignore case and read `%`, and SQLite's text functions stop at a NUL, so these work on bytes.
    private func textTest(_ field: SQL, _ test: Term.TextTest, _ text: String) -> SQL {
        if text.isEmpty { return "\(field) IS NOT NULL" }
        let bytes: SQLValue = .blob(Array(text.utf8))
        switch test {
        // No UTF-8 holds the byte FF, so it sorts after whatever follows the prefix.
        case .prefix: return "(\(field) >= \(.text(text)) AND \(field) < \(.text(text)) || x'FF')"
        case .suffix: return "substr(CAST(\(field) AS BLOB), \(.integer(Int64(-text.utf8.count)))) = \(bytes)"
        case .contains: return "instr(CAST(\(field) AS BLOB), \(bytes)) > 0"
        }
    }

    private func memberType(_ name: String, of whole: ValueType?) -> ValueType? {
        switch whole {
        case .dictionary(let value): value
        case .structure(let type): graph.mapping.layout.index.structs[type]?.fields.first { $0.name == name }?.type
        default: nil
        }
    }

    /// An object of another context stands for its row. One that is not saved matches nothing but itself.
    private func key(of model: PersistentObject) throws -> Int64 {
        guard model.node.key.isProvisional || model.graph?.access?.store.identity == graph.access?.store.identity else {
            let name: String = model.node.entity.name
            throw PersistenceError(.wrongContext, "a query compares with a \(name) of another store", entity: name)
        }
        return model.node.key
    }
}
