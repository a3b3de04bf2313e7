import Foundation
import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTestSupport
import SchemaWriting
import Testing

/// A store's format follows its schema, up and down.
struct StoreFormatTests {
    private static let plain = "Note: { attributes: { text: String, editedAt: Date } }"
    private static let stamped = "Note: { attributes: { text: String, editedAt: { type: Date, onUpdate: now } } }"
    private static let formatQuery = "SELECT value FROM _schemagen WHERE key = 'format'"

    /// The schema with both keys wherever they are allowed.
    private func addingKeys(to schema: Schema) -> Schema {
        let index = SchemaIndex(schema)
        let unique = Set(schema.entities.flatMap(\.uniques).joined())
        var owners: Set<PropertyPath> = []
        var result = schema
        for (offset, entity) in schema.entities.enumerated() {
            for (place, attribute) in entity.attributes.enumerated() {
                result.entities[offset].attributes[place].isSetOnUpdate =
                    attribute.type.scalar == .date && !attribute.isTransient && attribute.bounds.max == nil
                    && !unique.contains(attribute.name)
            }
            for (place, side) in entity.relationships.enumerated() {
                let (path, inverse) = (PropertyPath(entity.name, side.name), index.inverse(of: side))
                guard side.isToMany || inverse?.property.isToMany == false,
                    inverse.map({ $0.path != path && !owners.contains($0.path) }) ?? true
                else { continue }
                owners.insert(path)
                result.entities[offset].relationships[place].deletesOrphans = true
            }
        }
        return result
    }

    @Test func bothKeysSurviveYAMLAndJSONWhereverTheyAreAllowed() throws {
        let schemas = (0..<100).map { addingKeys(to: RandomSchema(seed: $0).schema) }
        #expect(schemas.contains { $0.entities.flatMap(\.attributes).contains(where: \.isSetOnUpdate) })
        #expect(schemas.contains { $0.entities.flatMap(\.relationships).contains(where: \.deletesOrphans) })
        for (seed, schema) in schemas.enumerated() {
            #expect(try Compiler.schema(schema.yaml()) == schema, "seed \(seed)")
            #expect(try Schema(json: JSON(parsing: schema.json(.full).text)) == schema, "seed \(seed)")
        }
    }

    @Test func gainingAndDroppingTheKeysChangesTheFormatAndNoRow() throws {
        let plain = try schema(
            """
            Post: { attributes: { editedAt: Date }, relationships: { tags: { to: [Tag], inverse: posts, ordered: true } } }
            Tag: { attributes: { usedAt: 'Date?' }, relationships: { posts: [Post] } }
            """)
        let store = try TestStore(sampling: plain)
        try store.connection.executeScript("INSERT INTO Tag (_id) VALUES (1000)")
        func contents() throws -> [[String]] {
            try ["sqlite_schema", "Post", "Tag", #""Post.tags""#].map { try store.rows("SELECT * FROM \($0)") }
        }
        let before = try contents()
        #expect(try store.rows(Self.formatQuery) == ["1"])
        for (target, format) in [(addingKeys(to: plain), "2"), (plain, "1")] {
            try store.migrate(to: target)
            #expect(try store.rows(Self.formatQuery) == [format])
            #expect(try StoreMetadata(store.connection).schema().fingerprint == target.fingerprint)
            #expect(try Migrator(store.connection, to: SchemaHistory(target)).migrate(mayMigrate: false).isEmpty)
            #expect(try contents() == before)
        }
    }

    @Test func aRefusedMigrationLeavesTheFormat() throws {
        let store = try TestStore(schema(Self.plain), rows: "INSERT INTO Note (_id, text, editedAt) VALUES (1, '', 5)")
        _ = try store.refusal(to: schema(Self.stamped.replacing("String", with: "{ type: String, minLength: 1 }")))
        #expect(try store.rows(Self.formatQuery) == ["1"])
    }

    @Test func aRecordedMigrationBringsTheKeyAndSetsNoDate() throws {
        let project = try GitProject(entities: Self.plain)
        try project.makeStore("a", "INSERT INTO Note (_id, text, editedAt) VALUES (1, 'tea', 5)")
        try project.write(entities: Self.stamped)
        try project.record("m", "repair: UPDATE Note SET text = upper(text)")
        #expect(try project.folder.read(project.file(of: "m")).contains(#"{"formatVersion":2,"#))
        project.gate()
        #expect(
            try project.migrate("a", reading: "SELECT text, editedAt = 5, (\(Self.formatQuery)) FROM Note")
                == "'TEA',1,2")
    }

    @Test func diffAndStatusNameTheFormat() throws {
        let project = try GitProject(entities: Self.plain)
        try project.makeStore("a")
        try project.write(entities: Self.stamped)
        let raised = project.run("diff git:HEAD:@ @ --fail-on conditional --fail-on source --fail-on cascade")
        #expect(raised.contains("Note.editedAt is now set when its row changes"))
        #expect(raised.contains("format changes from 1 to 2, which an app built with schemagen 1.0 cannot open"))
        #expect(project.run("diff @ git:HEAD:@").contains("format changes from 2 to 1"))
        let before = project.run("status @/.git/a --schema @")
        #expect(!before.contains("Format:") && before.contains("Opening it would migrate it."))
        project.run("migrate @/.git/a --schema @")
        #expect(project.run("status @/.git/a").contains("\nFormat: 2, which schemagen 1.0 cannot open\n"))
    }

    @Test(arguments: ["status @/.git/a", "diff @/.git/a @", "migrate @/.git/a --schema @"])
    func aLaterFormatIsRefusedAndUntouched(_ command: String) throws {
        let project = try GitProject(entities: Self.stamped)
        try project.makeStore("a", "UPDATE _schemagen SET value = 3 WHERE key = 'format'")
        let file = project.folder.url.appending(path: ".git/a")
        let before = try Data(contentsOf: file)
        #expect(project.run(command, status: 1).contains("store format 3"))
        #expect(try Data(contentsOf: file) == before)
    }
}
