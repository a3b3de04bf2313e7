import SchemaPostgres

/// The SQL for what lies inside structs, arrays, dictionaries and external types.
///
/// Only Swift can say whether two such values are equal. So a query first asks for the distinct values that might be, judges
/// them here, and then binds those that passed. Both steps read one snapshot.
struct JSONTerms {
    let index: SchemaIndex
    let namespace: Namespace
    /// Gives the distinct texts of a term of an entity, among those that pass a test.
    let distinctValues: (_ term: Term, _ scope: Int64, EntityMap, _ test: (Expression) -> ServerSQL) throws -> [String]

    /// A struct's field or a dictionary's value. Without a type, it stays JSON.
    func member(_ name: String, of whole: Expression, as scalar: ScalarType?) throws -> Expression {
        var found: ServerSQL = "(\(whole.document) -> \(text: name))"
        if case .dictionary = whole.valueType?.unwrapped {
            found = name.utf8.contains(0) ? "NULL::json" : try value(under: name, in: whole)
        }
        guard let scalar else {
            let type: ValueType? = index.memberType(name, of: whole.valueType?.unwrapped)
            // Where the member is not optional, null is how an external type wrote one of its values.
            return Expression(json: type?.isOptional == true ? "nullif(\(found)::text, 'null')::json" : found, of: type)
        }
        let (text, type): (ServerSQL, ColumnType) = ("(\(found) #>> '{}')", ColumnType(.scalar(scalar)))
        switch type {
        case .text, .json: return Expression("(\(text) COLLATE \"C\")", .text)
        case .data: return Expression("decode(\(text), 'base64')", type)
        case .integer: return Expression("\(text)::numeric::bigint", type)
        case .date: return Expression("\(text)::float8", type)
        case .boolean, .double, .float, .decimal, .uuid: return Expression("\(text)::\(raw: type.rawValue)", type)
        }
    }

    func length(of whole: Expression) -> Expression {
        let count: ServerSQL =
            "CASE json_typeof(j) WHEN 'array' THEN json_array_length(j) WHEN 'object' THEN (SELECT count(*) FROM json_object_keys(j)) END"
        return Expression("(SELECT \(count) FROM (SELECT \(whole.document) AS j) AS d)", .integer)
    }

    /// The same text for values that are equal, whichever program wrote them.
    func normalized(_ whole: Expression, term: Term, in scopes: QueryScopes) throws -> Expression {
        let forms: [JSON.Member] = try values(of: term, in: scopes) { _ in "true" }.map {
            JSON.Member($0, SQLValue.text($0).normalizedJSON.text.map(JSON.string) ?? .null)
        }
        return Expression(
            "((\(try Parameter(text: JSON.object(forms).text))::jsonb ->> \(whole.sql)) COLLATE \"C\")", .text)
    }

    /// Whether a value, or some element of an array, equals one of some others.
    func overlap(
        of field: Expression, term: Term, isArray: Bool, with others: [String],
        as type: any (Decodable & Equatable).Type,
        in scopes: QueryScopes
    ) throws -> ServerSQL {
        let isOpaque: Bool = field.valueType.map(index.mayHoldExternalType) ?? true
        let elements: [JSON] = others.compactMap { try? JSON(parsing: $0) }
        let forms: [SQLValue] = others.map { SQLValue.text($0).normalizedJSON }.filter {
            (try? Parameter($0, as: .json)) != nil
        }
        let wanted: ServerSQL = "ANY(\(try ValueArray(.text, forms).parameters[0])::jsonb[])"
        let candidates: [String] = try values(of: term, in: scopes) { value in
            if isOpaque { return "true" }
            // The server compares text by its bytes, so whatever may be spelt in another way is left to Swift.
            let same: ServerSQL =
                isArray
                ? "EXISTS (SELECT FROM jsonb_array_elements(\(value.sql)::jsonb) AS e WHERE jsonb_strip_nulls(e) = \(wanted))"
                : "jsonb_strip_nulls(\(value.sql)::jsonb) = \(wanted)"
            return
                "(\(same) OR strpos(\(value.sql), \(text: "\\u")) > 0 OR \(value.sql) <> \(namespace.key(of: value.sql, foldedBy: .canonical)))"
        }
        let overlaps: (SQLValue) -> Bool = type.overlap(with: elements, isOpaque: isOpaque)
        let matches: [SQLValue] = candidates.filter { overlaps(.text(isArray ? $0 : "[\($0)]")) }.map(SQLValue.text)
        return "(\(field.sql) IN (SELECT unnest(\(try ValueArray(.text, matches).parameters[0]))))"
    }

    /// Swift finds a key under any of its spellings.
    private func value(under key: String, in dictionary: Expression) throws -> ServerSQL {
        guard Spellings.mayBeSeveral(of: key) else { return "(\(dictionary.document) -> \(try Parameter(text: key)))" }
        let test: ServerSQL =
            "\(namespace.key(of: "e.key", foldedBy: .canonical)) = \(try Parameter(text: key.folded(.canonical)))"
        return "(SELECT e.value FROM json_each(\(dictionary.document)) AS e WHERE \(test) LIMIT 1)"
    }

    /// What a term can be in any row of the table that it comes from.
    private func values(of term: Term, in scopes: QueryScopes, passing test: (Expression) -> ServerSQL) throws
        -> [String]
    {
        let scope: Int64 = nextSerialNumber()
        func rebased(_ term: Term) throws -> (term: Term, entity: EntityMap) {
            switch term.kind {
            case .attribute(let path, let slot):
                return (Term(.attribute(Path(scope, through: []), slot: slot)), try scopes.entity(at: path))
            case .member(let parent, let name, let scalar):
                let (whole, entity): (Term, EntityMap) = try rebased(parent)
                return (Term(.member(whole, name: name, as: scalar)), entity)
            default: throw PersistenceError(.invalidQuery, "a query compares JSON that is no part of an attribute")
            }
        }
        let (own, entity): (Term, EntityMap) = try rebased(term)
        return try distinctValues(own, scope, entity, test)
    }
}
