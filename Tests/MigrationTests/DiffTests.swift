import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import Testing

struct DiffTests {
    private static let base = """
        schema: Shop
        enums:
          Size: [small, large]
        structs:
          Box: { width: Int, label: "String?" }
        entities:
          Item:
            attributes:
              name: String
              count: { type: Int32, min: 0 }
              note: String?
              size: Size
              box: Box
              codes: [Int16]
            relationships:
              shelf: { to: "Shelf?", inverse: items }
              next: { to: "Item?", inverse: none }
          Book: { inherits: Item, attributes: { pages: Int } }
          Shelf:
            attributes: { code: { type: String, unique: true } }
            relationships:
              items: { to: [Item], ordered: true }
              picks: { to: [Book], inverse: none }
              top: { to: "Item?", inverse: none }
        """

    /// Each is what to replace, with what, and the changes: the id, the risk and a `!` if it breaks source.
    private static let edits: [[String]] = [
        ["name: String", "name: String\n      age: Int?", "attribute-added:Item.age safe"],
        ["name: String", "name: String\n      age: Int", "attribute-added:Item.age conditional!"],
        ["ordered: true }", "ordered: true, deleteOrphans: true }", "delete-orphans-changed:Shelf.items safe"],
        ["note: String?", "", "attribute-removed:Item.note destructive!"],
        ["note: String?", "memo: { type: 'String?', renamedFrom: note }", "attribute-renamed:Item.memo safe!"],
        [
            "note: String?", "memo: { type: 'String?', renamedFrom: note, swiftName: note }",
            "attribute-renamed:Item.memo safe",
        ],
        ["note: String?", "note: { type: 'String?', swiftName: memo }", "swift-name-changed:Item.note safe!"],
        ["note: String?", "note: String", "made-required:Item.note conditional!"],
        [
            "note: String?", "note: { type: 'String?', transient: true }", "attribute-removed:Item.note destructive!",
            "transient-changed:Item.note safe",
        ],
        ["name: String", "name: String?", "made-optional:Item.name safe!"],
        ["name: String", "name: { type: String, default: x }", "default-changed:Item.name safe"],
        ["name: String", "name: Int", "type-changed:Item.name destructive!"],
        ["Int32", "Int64", "type-changed:Item.count safe!"], ["Int32", "Double", "type-changed:Item.count safe!"],
        ["Int32", "Float", "type-changed:Item.count conditional!"],
        ["Int32", "UInt32", "type-changed:Item.count conditional!"],
        ["[Int16]", "[Int]", "type-changed:Item.codes safe!"],
        ["[Int16]", "Int16", "type-changed:Item.codes destructive!"],
        ["min: 0", "min: -1", "bounds-changed:Item.count safe"],
        ["min: 0", "min: 1", "bounds-changed:Item.count conditional"],
        ["small, large", "small, large, huge", "case-added:Size.huge safe!"],
        ["small, large", "small", "case-removed:Size.large conditional!"],
        ["small, large", "small, { big: { renamedFrom: large } }", "case-renamed:Size.big safe!"],
        ["width: Int, ", "", "field-removed:Box.width destructive!"],
        ["width: Int", "width: Int8", "type-changed:Box.width conditional!"],
        ["width: Int", "width: Int, depth: { type: Int, default: 1 }", "field-added:Box.depth safe"],
        ["  Shelf:", "  Aisle: { attributes: { a: Int } }\n  Shelf:", "entity-added:Aisle safe"],
        ["  Item:", "  Item:\n    abstract: true", "abstract-changed:Item conditional!"],
        ["  Item:", "  Item:\n    snapshot: true", "snapshot-changed:Item safe"],
        [
            "  Shelf:", "  Place: { abstract: true }\n  Shelf:\n    inherits: Place", "entity-added:Place safe",
            "parent-changed:Shelf conditional",
        ],
        ["  Item:", "  Item:\n    unique: [[shelf, name]]", "unique-added:Item(shelf+name) conditional"],
        ["  Item:", "  Item:\n    indexes: [[-name]]", "index-added:Item(-name) safe"],
        ["  Shelf:", "  Shelf:\n    unique: [[code, top]]", "unique-added:Shelf(code+top) safe"],
        [", unique: true", "", "unique-removed:Shelf(code) safe"],
        [
            "pages: Int", "pages: Int, isbn: { type: 'String?', unique: true }", "unique-added:Book(isbn) safe",
            "attribute-added:Book.isbn safe",
        ],
        [", ordered: true", "", "order-removed:Shelf.items destructive!"],
        ["[Book], ", "[Book], ordered: true, ", "order-changed:Shelf.picks safe!"],
        ["[Book], ", "[Book], orderBy: name, ", "order-changed:Shelf.picks safe"],
        ["[Book], ", "[Book], maxCount: 3, ", "count-changed:Shelf.picks conditional"],
        ["[Book], ", "[Book], deleteRule: deny, ", "delete-rule-changed:Shelf.picks safe"],
        ["[Book]", "'Book?'", "cardinality-changed:Shelf.picks conditional!"],
        ["[Book]", "[Item]", "destination-changed:Shelf.picks safe!"],
        ["[Book]", "[Shelf]", "destination-changed:Shelf.picks destructive!"],
        ["top: { to: \"Item?\"", "top: { to: \"Book?\"", "destination-changed:Shelf.top conditional!"],
        ["next: { to: \"Item?\"", "next: { to: [Item]", "cardinality-changed:Item.next safe!"],
        [
            "\"Item?\", inverse: none }\n  Book", "\"Item?\", inverse: next }\n  Book",
            "inverse-changed:Item.next conditional",
        ],
        [
            "inverse: none }\n  Book", "inverse: last }\n      last: Item?\n  Book",
            "relationship-added:Item.last conditional",
        ],
        [
            "inverse: none }\n  Book", "inverse: last }\n      last: [Item]\n  Book",
            "relationship-added:Item.last safe",
        ],
        [
            "schema: Shop", "schema: Shop\nversion: 2\naccess: public", "access-changed:Shop safe",
            "version-changed:Shop safe",
        ],
    ]

    private func verdicts(_ old: String, _ new: String) throws -> [String] {
        try SchemaDiff(from: Compiler.schema(old), to: Compiler.schema(new)).changes
            .map { "\($0.id) \($0.risk)\($0.breaksSource ? "!" : "")" }
    }

    @Test(arguments: edits) func anEditIsJudged(edit: [String]) throws {
        #expect(try verdicts(Self.base, Self.base.replacing(edit[0], with: edit[1])) == Array(edit.dropFirst(2)))
    }

    @Test func movingAnAttributeIsDestructiveOnlyForThoseWhoLoseIt() throws {
        let up = Self.base.replacing("pages: Int", with: "").replacing(
            "name: String", with: "name: String\n      pages: Int?")
        #expect(
            try verdicts(Self.base, up) == [
                "attribute-added:Item.pages safe", "made-optional:Item.pages safe!", "property-moved:Item.pages safe",
            ])
        #expect(try verdicts(up, Self.base).contains("attribute-removed:Item.pages destructive!"))
    }

    @Test func aRenameIsSuggestedButNeverGuessed() throws {
        let diff = try SchemaDiff(
            from: Compiler.schema(Self.base), to: Compiler.schema(Self.base.replacing("note:", with: "memo:")))
        #expect(diff.changes.map(\.id) == ["attribute-added:Item.memo", "attribute-removed:Item.note"])
        #expect(
            diff.changes[1].suggestion == "if it was renamed to memo, write 'renamedFrom: note' there to keep its data")
    }

    @Test func reorderingKeysOrFilesOrEditingADocIsNoChange() throws {
        let old = try schema("A: { attributes: { x: Int, y: Int } }\nB: { attributes: { z: Int } }")
        let files = [
            SourceFile(path: "1", text: "schema: Test\nentities: { B: { doc: Hello, attributes: { z: Int } } }"),
            SourceFile(
                path: "2", text: "entities: { A: { attributes: { y: { doc: Why, type: Int }, x: Int } } }\nschema: Test"
            ),
        ]
        let new = try #require(Compiler.compile(files).schemas.first)
        #expect(SchemaDiff(from: old, to: new).changes.isEmpty)
        #expect(SchemaHistory(new).route(from: old, applied: []).isEmpty)
    }

    @Test func theManualListsEveryKind() throws {
        let manual = try Repository.read("docs/reference/schema-changes.md")
        #expect(SchemaChange.Kind.allCases.filter { !manual.contains("`\($0.rawValue)`") } == [])
    }
}
