import SchemaImport
import SchemaPostgres

/// One way to hold a column's values in a store: a type, and the SQL that reads them for it.
///
/// A column starts with the closest type. If a value does not fit that, such as NaN, the column takes the `wider` form.
/// The widest is PostgreSQL's own text, which loses nothing.
struct ColumnForm {
    private static let scalars: [String: ScalarType] = [
        "smallint": .int, "integer": .int, "bigint": .int, "oid": .int, "boolean": .bool, "real": .float,
        "double precision": .double, "numeric": .decimal, "money": .decimal, "uuid": .uuid, "bytea": .data,
        "date": .date,
        "timestamp without time zone": .date, "timestamp with time zone": .date, "text": .string, "citext": .string,
        "character varying": .string, "character": .string, "name": .string, "\"char\"": .string,
    ]

    private(set) var typing: ColumnTyping

    init(_ source: CatalogType) {
        let known: ValueType? =
            source.isEnum ? .enumeration(source.name) : ColumnForm.scalars[source.name].map(ValueType.scalar)
        let leaf: ValueType = known ?? .scalar(.string)
        typing = ColumnTyping(source.isArray ? .array(leaf) : leaf)
        (typing.maxLength, typing.ignoresCase) = (source.maxLength, source.name == "citext" && !source.isArray)
        if known == nil { typing.change = "it holds the type \(source.name) as PostgreSQL's text for it" }
    }

    /// The form to try once a value has not fitted this one.
    var wider: ColumnForm {
        var form: ColumnForm = self
        if case .array(let element) = typing.type, !element.isOptional {
            form.typing.type = .array(.optional(element))
            return form
        }
        let misfit: String =
            typing.type.isStructured
            ? "an array has several dimensions, a lower bound other than 1, or an element that is no \(typing.type.leaf.spelling)"
            : "a value is no \(typing.type.spelling): it is NaN, infinite or has too many digits"
        form.typing.type = .scalar(.string)
        form.typing.change = "it holds PostgreSQL's text, since \(misfit)"
        return form
    }

    /// What to select for a value of the column.
    func reading(_ value: ServerSQL) -> ServerSQL {
        let leaf: ValueType = typing.type.leaf
        guard typing.type.isStructured else { return "(\(value))::\(raw: ColumnType(leaf).rawValue)" }
        // Each element as it stands in a store's JSON.
        let element: ServerSQL =
            switch leaf.scalar {
            case .date: "extract(epoch FROM element::timestamptz) - 978307200"
            case .data: "replace(encode(element, 'base64'), chr(10), '')"
            case .uuid: "upper(element::text)"
            default: "element::\(raw: ColumnType(leaf).rawValue)"
            }
        return """
            CASE WHEN array_ndims(\(value)) > 1 OR array_lower(\(value), 1) <> 1 THEN 'false' WHEN (\(value)) IS NOT NULL THEN \
            (SELECT coalesce(json_agg(\(element) ORDER BY n)::text, '[]') FROM (SELECT unnest(\(value)), \
            generate_subscripts(\(value), 1)) AS elements (element, n)) END
            """
    }

    /// What `reading` gave, as a store holds it. Nil if it does not fit.
    func stored(_ value: SQLValue?) -> SQLValue? {
        guard let value, value != .null else { return value }
        guard case .array(let element) = typing.type else { return ColumnForm.checked(value, as: typing.type) }
        guard let given = typing.type.json(of: value)?.elements else { return nil }
        let elements: [JSON] = given.compactMap { json in
            element.columnValue(of: json).flatMap { ColumnForm.checked($0, as: element) }.flatMap(element.json(of:))
        }
        return elements.count == given.count ? .text(JSON.array(elements).text) : nil
    }

    private static func checked(_ value: SQLValue, as type: ValueType) -> SQLValue? {
        if value == .null { return type.isOptional ? value : nil }
        return type.scalar == .decimal ? ScalarType.decimal.exactly(value) : value
    }
}
