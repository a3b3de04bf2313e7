import SchemaCompiler
import SchemaDiagram
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct DiagramTests {
    private let schema: Schema

    init() throws {
        schema = try Compiler.schema(
            #"""
            schema: S
            entities:
              Shelf:
                attributes: { '<b>{x}(\N)&': { type: "[Int]?", swiftName: x } }
                relationships:
                  items: { to: [Item], deleteRule: cascade, ordered: true, maxCount: 9 }
                  next: Shelf?
              Item: { abstract: true, relationships: { shelf: Shelf } }
              class: { inherits: Item, attributes: { code: { type: String, unique: true } } }
            """#)
    }

    @Test(arguments: DiagramFormat.allCases) func writesNothingThatXMLCannotHold(format: DiagramFormat) throws {
        let schema = try Compiler.schema(#"{ schema: S, entities: { "a\uFFFE\uFFFF": { swiftName: A } } }"#)
        #expect(format.render([schema]).contains("a\u{FFFD}\u{FFFD}"))
    }

    @Test func drawsMermaid() {
        #expect(
            DiagramFormat.mermaid.render([schema]) == """
                classDiagram
                    class Item {
                        <<abstract>>
                    }
                    class Shelf {
                        #60;b#62;#123;x#125;#40;#92;N#41;#38;: [Int]?
                    }
                    class Entity_3["class"] {
                        code: String, unique
                    }
                    Item <|-- Entity_3
                    Shelf "1" *-- "0..9" Item : <b>Shelf.items (cascade, ordered)</b><br>Item.shelf (nullify)
                    note for Shelf "<div>To itself<br>Shelf.next (nullify) #91;0..1#93;, one#45;way</div>"

                """)
    }

    @Test func drawsDOT() {
        let dot = DiagramFormat.dot.render([schema])
        #expect(dot.contains(#"&#60;b&#62;&#123;x&#125;(\\N)&#38;: &#91;Int&#93;?<br"#))
        #expect(dot.contains(#""Item" -> "Entity_3" [dir=back, arrowtail=empty];"#))
        #expect(dot.contains(#""Shelf" -> "Item" [arrowhead=none, dir=both, arrowtail=diamond, penwidth=2, "#))
        #expect(dot.contains("<b>Shelf.items (cascade, ordered) &#91;0..9&#93;</b>"))
        #expect(dot.contains(" Item.shelf (nullify) &#91;1&#93; ") && !dot.contains("headlabel"))
    }

    @Test func marksTheOwnerOfOrphansAndADateThatSavesSet() throws {
        let schema = try Compiler.schema(
            """
            schema: S
            entities:
              Cover: { relationships: { post: { to: "Post?", inverse: cover } } }
              Post:
                attributes: { editedAt: { type: Date, onUpdate: now } }
                relationships: { cover: { to: "Cover?", deleteOrphans: true } }
            """)
        let mermaid = DiagramFormat.mermaid.render([schema])
        #expect(mermaid.contains("editedAt: Date, set on update\n"))
        #expect(mermaid.contains(#"Post "0..1" *-- "0..1" Cover : <b>Post.cover (nullify, deletes orphans)</b>"#))
        #expect(
            DiagramFormat.dot.render([schema]).contains(
                #""Post" -> "Cover" [arrowhead=none, dir=both, arrowtail=diamond"#))
    }

    @Test func drawsOneLoopForAllOfAnEntitysLinksToItself() throws {
        let people = try Compiler.schema(
            """
            schema: S
            entities:
              P:
                relationships:
                  boss: { to: "P?", inverse: staff }
                  staff: [P]
                  friends: { to: [P], inverse: friends }
                  idol: P?
            """)
        let loops = DiagramFormat.dot.render([people]).split(separator: "\n").filter { $0.contains("->") }
        try #require(loops.count == 1)
        for name in ["boss", "staff", "friends", "idol"] { #expect(loops[0].contains("P.\(name) (nullify)")) }
        #expect(loops[0].contains("P.idol (nullify) &#91;0..1&#93;, one&#45;way"))
        let last = try #require(DiagramFormat.mermaid.render([people]).split(separator: "\n").last)
        #expect(last.hasPrefix("    note for P "))
        for name in ["boss", "staff", "friends", "idol"] { #expect(last.contains("P.\(name) (nullify)")) }
    }

    @Test func keepsANameInANoteFromBeingAFormulaOrAnIcon() throws {
        let schema = try Compiler.schema(
            "{ schema: S, entities: { A: { relationships: { '$$fa:x': { to: 'A?', swiftName: x } } } } }")
        #expect(DiagramFormat.mermaid.render([schema]).contains("A.#36;<wbr>#36;<wbr>fa#58;<wbr>x"))
    }

    @Test func theGuideShowsTheDiagramOfItsSchema() throws {
        let guide = try Repository.read("docs/guides/diagrams.md")
        let yaml = try #require(guide.firstMatch(of: /(?s)```yaml\n(.*?)```/)).1
        let shown = try #require(guide.firstMatch(of: /(?s)```mermaid\n(.*?)```/)).1
        #expect(DiagramFormat.mermaid.render([try Compiler.schema(String(yaml))]) == shown)
    }

    @Test func keepsUnderscoresFromStartingEmphasis() throws {
        let schema = try Compiler.schema(
            "{ schema: S, entities: { A: { attributes: { a_b_c: Int, x _y_: { type: Int, swiftName: y } } } } }")
        let text = DiagramFormat.mermaid.render([schema])
        #expect(text.contains("a_b_c: Int") && text.contains("x #95;y#95;: Int"))
    }

    @Test(arguments: [
        ("nullify", "noAction", "--", "[arrowhead=none, label"),
        ("cascade", "nullify", "*--", ##"[arrowhead=none, dir=both, arrowtail=diamond, penwidth=2, color="#c62828","##),
        ("nullify", "deny", "--o", ##"[arrowhead=odiamond, penwidth=2, color="#1565c0","##),
        ("deny", "cascade", "o--*", ##"arrowtail=odiamond, penwidth=2, color="#1565c0;0.5:#c62828","##),
    ])
    func marksACascadeOrADenyAtItsOwnersEnd(ofA: String, ofB: String, arrow: String, edge: String) throws {
        let pair = try Compiler.schema(
            """
            schema: S
            entities:
              A: { relationships: { bs: { to: [B], deleteRule: \(ofA) } } }
              B: { relationships: { a: { to: "A?", deleteRule: \(ofB) } } }
            """)
        #expect(DiagramFormat.mermaid.render([pair]).contains(#"A "0..1" \#(arrow) "*" B"#))
        #expect(DiagramFormat.dot.render([pair]).contains(edge))
    }

    @Test func drawsAnEntitysOwnAndInheritedLinksAndNoOthers() throws {
        let shop = try Compiler.schema(
            """
            schema: S
            entities:
              Item: { abstract: true, relationships: { shelf: "Shelf?" } }
              Book: { inherits: Item, relationships: { author: "Author?" } }
              Atlas: { inherits: Book, relationships: { region: "Region?" } }
              Disc: { inherits: Item }
              Shelf: { relationships: { items: [Item], room: "Room?" } }
              Author: { relationships: { favourite: "Shelf?" } }
              Review: { relationships: { subject: "Item?" } }
              Region: {}
              Room: {}
            """)
        #expect(
            DiagramFormat.mermaid.render(shop, around: "Book") == """
                classDiagram
                    class Atlas
                    class Author
                    class Book
                    class Item {
                        <<abstract>>
                    }
                    class Review
                    class Shelf
                    Book <|-- Atlas
                    Item <|-- Book
                    Book "*" --> "0..1" Author : Book.author (nullify)
                    Shelf "0..1" -- "*" Item : Shelf.items (nullify)<br>Item.shelf (nullify)
                    Review "*" --> "0..1" Item : Review.subject (nullify)
                    style Book fill:#c8f0d0,color:#000,stroke-width:3px

                """)
        let marked = DiagramFormat.dot.render(shop, around: "Book").split(separator: "\n").filter {
            $0.contains(#"table border="2""#)
        }
        #expect(marked.count == 1 && marked.first?.contains("<b>Book</b>") == true)
    }

    @Test func keepsSchemasApart() {
        var other = schema
        other.name = "T"
        let text = DiagramFormat.mermaid.render([schema, other])
        #expect(text.contains(#"class Entity_2["S.Shelf"]"#) && text.contains(#"class Entity_5["T.Shelf"]"#))
    }
}
