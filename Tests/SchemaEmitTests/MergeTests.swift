import SchemaCompiler
import SchemaEmit
import SchemaIR
import SchemaTestSupport
import Testing

/// Branches that commit their generated code, merged by git itself.
@Suite struct MergeTests {
    /// Replaces text in the declaration that is the key, or adds or removes the declaration.
    struct Edit: CustomTestStringConvertible {
        let name: String
        var old = ""
        let new: String?

        var testDescription: String { "\(name): '\(old)' to '\(new ?? "nothing")'" }
    }

    /// The entities are neighbours and alike, which gives git the most room to misplace an edit.
    private static let base = [
        "entities.B": "{ attributes: { a: Int, z: Int }, relationships: { r: { to: [Z], inverse: none } } }",
        "entities.D": "{ attributes: { a: Int, z: Int }, relationships: { r: { to: [Z], inverse: none } } }",
        "entities.Parent": "{ attributes: { a: Int } }",
        "entities.Q": "{ inherits: Parent, attributes: { q: Int } }",
        "entities.Z": "{ attributes: { a: Int } }",
        "enums.Colour": "{ cases: [red] }", "enums.Size": "{ cases: [red] }",
        "structs.Point": "{ fields: { x: Int } }", "structs.Span": "{ fields: { x: Int } }",
    ]

    private static func edits(ofEntity name: String) -> [Edit] {
        [
            ("z: Int", "z: Int, m: [Point]"), ("a: Int, ", ""), ("z: Int", "z: { type: Int, min: 1, swiftName: y }"),
            ("none }", "none }, s: { to: 'Z?', inverse: none }"), ("r: { to: [Z], inverse: none }", ""),
            ("{ attributes", "{ doc: Text, snapshot: true, attributes"), ("none }", "none, deleteOrphans: true }"),
        ].map { Edit(name: "entities." + name, old: $0, new: $1) }
    }

    private static func adding(_ name: String) -> Edit { Edit(name: "entities." + name, new: base["entities.B"]) }
    private static func subclass(_ name: String, of parent: String) -> Edit {
        Edit(name: "entities." + name, new: "{ inherits: \(parent), attributes: { own: Int } }")
    }

    private static let values = [
        Edit(name: "enums.Colour", old: "red", new: "red, blue"),
        Edit(name: "enums.Size", old: "{", new: "{ doc: Text,"),
        Edit(name: "structs.Point", old: "x: Int", new: "x: Int, y: Int"),
        Edit(name: "structs.Span", old: "{ fields", new: "{ doc: Text, fields"),
        Edit(name: "enums.Mood", new: "[glad]"), Edit(name: "structs.Range", new: "{ x: Int }"),
    ]

    private func source(_ edits: Edit...) throws -> String {
        var declarations = Self.base
        for edit in edits {
            declarations[edit.name] = edit.new.map { declarations[edit.name]?.replacing(edit.old, with: $0) ?? $0 }
        }
        let sections = ["enums", "structs", "entities"].map { section in
            "\(section):\n"
                + declarations.filter { $0.key.hasPrefix(section) }
                .map { "  \($0.key.dropFirst(section.count + 1)): \($0.value)\n" }.joined()
        }
        return swiftSource(for: [SchemaHistory(try Compiler.schema("schema: S\n" + sections.joined()))])
    }

    /// The merged file, or nil if there is a conflict.
    private func merge(_ ours: Edit, _ theirs: Edit) throws -> String? {
        let project = try GitProject()
        func commit(_ text: String) throws {
            try project.folder.write("Models.swift", text)
            try project.commit()
        }
        try commit(source())
        try project.git("checkout", "--quiet", "-b", "theirs")
        try commit(source(theirs))
        try project.git("checkout", "--quiet", "main")
        try commit(source(ours))
        let merged: Void? = try? project.git("merge", "--quiet", "--no-edit", "theirs")
        let text = try project.folder.read("Models.swift")
        #expect((merged == nil) == text.contains("<<<<<<<"))
        return merged == nil ? nil : text
    }

    private func expectCleanMerge(_ ours: Edit, _ theirs: Edit) throws {
        let isAsGenerated = try merge(ours, theirs).map { try $0 == source(ours, theirs) }
        #expect(isAsGenerated == true)
    }

    @Test(arguments: edits(ofEntity: "B"), edits(ofEntity: "D"))
    func editsToNeighbouringEntitiesMerge(ours: Edit, theirs: Edit) throws { try expectCleanMerge(ours, theirs) }

    @Test(arguments: [adding("A"), adding("C"), Edit(name: "entities.D", new: nil)], edits(ofEntity: "B"))
    func addingOrRemovingAnEntityMergesWithAnEditToItsNeighbour(ours: Edit, theirs: Edit) throws {
        try expectCleanMerge(ours, theirs)
    }

    @Test(arguments: [
        (adding("A"), adding("C")), (adding("C"), adding("E")), (adding("Y"), adding("Zz")),
        (subclass("A", of: "Parent"), subclass("R", of: "Parent")),
    ])
    func newEntitiesMergeIfAnotherStandsBetweenThem(ours: Edit, theirs: Edit) throws {
        try expectCleanMerge(ours, theirs)
    }

    @Test(arguments: values.indices.flatMap { first in values[(first + 1)...].map { (values[first], $0) } })
    func editsToDifferentEnumsAndStructsMerge(ours: Edit, theirs: Edit) throws { try expectCleanMerge(ours, theirs) }

    @Test(arguments: [
        (subclass("Y", of: "B"), "B"), (subclass("A", of: "Parent"), "Parent"), (subclass("Y", of: "Q"), "Parent"),
        (Edit(name: "entities.Q", old: "q: Int", new: "q: Int, r: Int"), "Parent"),
    ])
    func aSubclassIsNeverMergedWithSlotsThatItsAncestorHasTaken(ours: Edit, ancestor: String) throws {
        #expect(try merge(ours, Edit(name: "entities." + ancestor, old: "a: Int", new: "a: Int, b: Int")) == nil)
    }
}
