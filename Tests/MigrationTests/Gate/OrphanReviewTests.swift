import SchemaTestSupport
import Testing

/// What `diff` and the gate make of `deleteOrphans`.
struct OrphanReviewTests {
    private func blog(tags keys: String) -> String {
        """
        Post: { relationships: { tags: { to: [Tag], inverse: posts, silence: cascade-many-to-many, \(keys) } } }
        Tag: { relationships: { posts: [Post], aliases: { to: [Alias], deleteRule: cascade } } }
        Alias: { relationships: { tag: Tag } }
        """
    }

    @Test(arguments: [
        ("deleteRule: nullify", "deleteOrphans: true", ["Post", "Post.tags"]),
        ("deleteRule: cascade", "deleteRule: cascade, deleteOrphans: true", ["Post.tags"]),
        ("deleteRule: deny", "deleteRule: deny, deleteOrphans: true", ["Post.tags"]),
        ("deleteRule: deny, deleteOrphans: true", "deleteOrphans: true", ["Post"]),
        ("deleteOrphans: true", "deleteRule: cascade, deleteOrphans: true", ["Post"]),
        ("deleteOrphans: true", "deleteRule: nullify", []),
        ("deleteOrphans: true", "deleteOrphans: true, maxCount: 9", []),
    ])
    func whateverDeletesMoreIsAWiderCascade(_ old: String, _ new: String, _ subjects: [String]) throws {
        let project = try GitProject(entities: blog(tags: old))
        try project.write(entities: blog(tags: new))
        let report = project.run("diff git:HEAD:@ @ --fail-on cascade", status: subjects.isEmpty ? 0 : 1)
        #expect(report.matches(of: /\[cascade-widened:(.*?)\]/).map { String($0.1) }.sorted() == subjects)
    }

    @Test func newOrphansAreSpeltOutAndNeedNoMigration() throws {
        let project = try GitProject(entities: blog(tags: "deleteRule: nullify"))
        try project.write(entities: blog(tags: "deleteOrphans: true"))
        let report = project.run("diff git:HEAD:@ @ --fail-on conditional --fail-on source")
        #expect(report.contains("Post.tags now deletes orphans"))
        #expect(report.contains("deleting a Post now also deletes Alias and Tag"))
        #expect(report.contains("removing a Tag from Post.tags now deletes it, with its Alias objects"))
        project.gate()
    }

    @Test func orphansOfANewEntityEndangerNothing() throws {
        let project = try GitProject(entities: "Post: { attributes: { title: String } }")
        try project.write(
            entities: """
                Post: { attributes: { title: String }, relationships: { notes: { to: [Note], deleteOrphans: true } } }
                Note: { relationships: { post: Post } }
                """)
        #expect(!project.run("diff git:HEAD:@ @ --fail-on cascade").contains("cascade-widened"))
    }

    @Test func aMigrationThatRemovesTheOwnersKeepsTheOrphans() throws {
        let rest = """
            Report: { relationships: { pages: { to: [Page], deleteOrphans: true } } }
            Page: { relationships: { report: 'Report?' } }
            """
        let project = try GitProject(entities: rest + "\nDraft: { inherits: Report }")
        try project.makeStore(
            "a",
            """
            INSERT INTO Report (_id, _entity) VALUES (1, 'Report'), (2, 'Draft');
            INSERT INTO Page (_id, report) VALUES (3, 1), (4, 2);
            """)
        try project.write(entities: rest)
        try project.record("m", "allow: [entity-removed:Draft]")
        project.gate()
        #expect(try project.migrate("a", reading: "SELECT _id, report FROM Page ORDER BY _id") == "3,1 4,NULL")
    }
}
