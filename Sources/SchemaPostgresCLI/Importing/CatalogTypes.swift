import SchemaPostgres

/// A column's type, with its domains resolved.
struct CatalogType {
    /// That of the type itself, or of an array's elements, as `format_type` gives it.
    var name: String
    var isEnum: Bool = false
    var isArray: Bool = false
    /// The n of `varchar(n)` or `char(n)`.
    var maxLength: Int?
    /// What its domains add. The checks call the column VALUE.
    var isNotNull: Bool = false
    var defaultText: String?
    var checks: [String] = []

    var isSearchVector: Bool { name == "tsvector" }
}

/// All the types of a database.
struct CatalogTypes {
    private struct Entry {
        let name: String
        /// A domain's underlying type, or zero.
        let base: Int64
        let modifier: Int
        /// An array's element type, or zero.
        let element: Int64
        let isNotNull: Bool
        let defaultText: String?
        let checks: [String]
    }

    /// The labels of each enum, least first.
    private(set) var enums: [String: [String]] = [:]
    private var entries: [Int64: Entry] = [:]

    init(on connection: ServerConnection) throws {
        let rows: ResultRows = try connection.rows(
            """
            SELECT t.oid::bigint, CASE typname WHEN 'citext' THEN 'citext' ELSE format_type(t.oid, NULL) END, \
            typbasetype::bigint, typtypmod, CASE WHEN typinput = 'array_in'::regproc THEN typelem::bigint END, \
            typnotnull, pg_get_expr(typdefaultbin, 0, true), \
            CASE WHEN typtype = 'd' THEN (SELECT json_agg(pg_get_expr(conbin, 0, true) ORDER BY conname) FROM pg_constraint \
            WHERE contypid = t.oid AND contype = 'c' AND convalidated) END, \
            CASE WHEN typtype = 'e' THEN (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid) END \
            FROM pg_type AS t
            """)
        for row in rows.indices {
            let name: String = rows.text(row, 1) ?? ""
            entries[rows.integer(row, 0)] = Entry(
                name: name, base: rows.integer(row, 2), modifier: Int(rows.integer(row, 3)),
                element: rows.integer(row, 4),
                isNotNull: rows.integer(row, 5) == 1, defaultText: rows.text(row, 6),
                checks: rows.list(row, 7).compactMap { $0 })
            if rows.text(row, 8) != nil { enums[name] = rows.list(row, 8).compactMap { $0 } }
        }
    }

    func resolve(_ id: Int64, modifier: Int) -> CatalogType {
        guard let entry = entries[id] else { return CatalogType(name: "unknown") }
        if entry.base != 0 {
            var type: CatalogType = resolve(entry.base, modifier: entry.modifier)
            type.isNotNull = type.isNotNull || entry.isNotNull
            type.defaultText = entry.defaultText ?? type.defaultText
            type.checks += entry.checks
            return type
        }
        if entry.element != 0 {
            let element: CatalogType = resolve(entry.element, modifier: -1)
            return element.isArray
                ? CatalogType(name: entry.name) : CatalogType(name: element.name, isEnum: element.isEnum, isArray: true)
        }
        // The modifier counts a header of four bytes too.
        let hasLength: Bool = ["character varying", "character"].contains(entry.name) && modifier > 4
        return CatalogType(
            name: entry.name, isEnum: enums[entry.name] != nil, maxLength: hasLength ? modifier - 4 : nil)
    }
}
