import SchemaCLI
import SchemaTestSupport
import Testing

/// Renames that meet earlier renames, or a recorded release.
@Suite struct RenameHistoryTests {
    private static func schema(_ attributes: String) -> String {
        "schema: L\nentities: { E: { attributes: { \(attributes) } } }"
    }

    private func editor(released: String?, typed: String) throws -> Editor {
        let editor = try Editor(["A.schema.yaml": Self.schema(released ?? "")])
        if released != nil {
            #expect(CommandLineTool.capture(["release", "1", "--schema", editor.folder.url.path]).status == 0)
        }
        try editor.type(Self.schema(typed))
        return editor
    }

    @Test(arguments: [
        (
            "name: Int", "title: { type: Int, renamedFrom: name }, ‸name: Int?",
            "title: { type: Int, renamedFrom: name }, nick: Int?"
        ),
        (
            "name: Int, nick: Int", "legal: { type: Int, renamedFrom: name }, ‸name: { type: Int, renamedFrom: nick }",
            "legal: { type: Int, renamedFrom: name }, nick: { type: Int }"
        ),
    ])
    func aNameThatNoReleaseGaveItNeedNotBeRecorded(released: String, typed: String, result: String) throws {
        let editor = try editor(released: released, typed: typed)
        try editor.rename(to: "nick")
        #expect(try editor.text() == Self.schema(result) && editor.findings() == [])
    }

    private static let swap = "‸tmp: { type: Int, renamedFrom: first }, first: { type: Int, renamedFrom: nick }"
    private static let reused = "title: { type: Int, renamedFrom: name }, ‸name: Int?"

    @Test(
        arguments: [
            ("first: Int, nick: Int", swap, "swap names"),
            (nil, swap, "swap names"),
            ("nick: Int, other: Int", "‸other: Int", "a store of release 1 would lose data: E.other is removed"),
            ("title: Int, name: Int?", reused, "both claim the former name"),
            (nil, reused, "both claim the former name"),
        ] as [(String?, String, String)])
    func oneThatWouldLoseOrMisplaceValuesIsRefused(released: String?, typed: String, reason: String) throws {
        let editor = try editor(released: released, typed: typed)
        let refusal = #expect(throws: Editor.Refusal.self) { try editor.rename(to: "nick") }
        #expect(refusal?.message.contains(reason) == true, "\(refusal?.message ?? "")")
    }
}
