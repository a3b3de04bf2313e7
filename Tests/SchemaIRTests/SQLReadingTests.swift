import SchemaIR
import Testing

struct SQLReadingTests {
    @Test(arguments: [
        ("UPDATE Tag SET X = 1", true), ("UPDATE [Tag] SET `x` = 1", true), ("SELECT t.\"x\" FROM Tag t", true),
        ("SELECT 'it''s', x FROM Tag", true), ("SELECT x FROM Other", false), ("SELECT 'x' FROM Tag", false),
        ("SELECT 1 /* x */ FROM Tag -- x", false), ("SELECT x'00', a$x, \"a\"\"x\" FROM Tag", false),
    ])
    func aColumnIsReadOnlyWhereItIsNamed(sql: String, isRead: Bool) {
        let tag = Entity(Naming("Tag"), attributes: [Attribute(Naming("x"), type: .scalar(.int))])
        let schema = Schema(name: "App", entities: [tag])
        let readings = SQLReading.all(in: Migration(name: "m", from: schema, to: schema, repairs: [sql]))
        #expect(readings.map { $0.reads(PropertyPath("Tag", "x")) } == [isRead])
    }
}
