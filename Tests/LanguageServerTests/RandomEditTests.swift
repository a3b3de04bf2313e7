import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct RandomEditTests {
    /// Renames pile up, and the first schema must still lead to the last with nothing lost.
    @Test(arguments: 1...12)
    func anyDeclarationCanBeRenamedWithoutLoss(seed: Int) throws {
        let original = RandomSchema(seed: seed).schema
        var random = SeededGenerator(seed: seed)
        let editor = try Editor()
        try editor.type("‸" + original.yaml())
        for round in 0..<8 {
            let symbols = try editor.ask("documentSymbol").list.filter { $0.at("detail").string != "external type" }
            let symbol = random.pick(symbols + symbols.flatMap { $0.at("children").list })
            let params = JSON([
                "textDocument": JSON(["uri": .string(editor.uri("A.schema.yaml"))]),
                "position": symbol.at("selectionRange.start"), "newName": .string("neué\(round)"),
            ])
            try editor.apply(editor.request("textDocument/rename", params))
        }
        let renamed = try Compiler.schema(editor.text())
        let changes = SchemaDiff(from: original, to: renamed).changes
        #expect(try editor.text().contains("neué7") && !changes.isEmpty)
        #expect(changes.filter { $0.risk != .safe }.map(\.summary) == [])
    }

    /// Every range that comes back must lie in the text, and the server must stay up.
    @Test(arguments: 1...4)
    func everyRequestIsAnsweredAnywhereInADamagedFile(seed: Int) throws {
        let whole = Array(try Repository.read("Tests/RuntimeTests/Schemas/Planner.schema.yaml").unicodeScalars)
        let pieces = [
            "[", "]", "{", "}", "\"", "'", ":", ": ", "\n", "\r", "\t", "- ", "? ", "&a ", "*a", "<<: ", "#", "|", "😀",
            "\u{2028}", "---\n", "\0",
        ]
        var random = SeededGenerator(seed: seed)
        let editor = try Editor()
        func check(_ answer: JSON) throws {
            if answer["start"] != nil { _ = try editor.text(in: answer) }
            for part in answer.list + (answer.members?.map(\.value) ?? []) { try check(part) }
        }
        for _ in 0..<25 {
            var text = random.chance(30) ? Array(whole.prefix(random.number(in: 0...whole.count))) : whole
            for piece in (0..<random.number(in: 0...2)).map({ _ in random.pick(pieces) }) + ["‸"] {
                let start = random.number(in: 0...text.count)
                text.replaceSubrange(
                    start..<min(text.count, start + random.pick([0, 0, 1, 4])), with: piece.unicodeScalars)
            }
            try editor.type(String(String.UnicodeScalarView(text)))
            for method in ["completion", "hover", "references", "documentSymbol", "codeAction"] {
                try check(editor.ask(method))
            }
            try check(.array(editor.diagnostics()))
            do { try check(editor.ask("rename", ["newName": .string("other")])) } catch let refusal as Editor.Refusal {
                #expect(refusal.code == -32803)
            }
        }
    }
}
