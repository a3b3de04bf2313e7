import SchemaIR
import Testing

@Suite struct JSONTests {
    @Test func keepsDigitsAndTheOrderOfMembers() throws {
        let text = #"{"z":1.10,"a":[12345678901234567890123,-0,1E+400,true,null],"":{}}"#
        #expect(try JSON(parsing: text).text == text)
        #expect(try JSON(parsing: JSON(parsing: text).prettyText).text == text)
    }

    @Test func escapesAndUnescapesText() throws {
        #expect(JSON.string("a\"\\\n\0\u{1F}é").text == #""a\"\\\n\u0000\u001fé""#)
        #expect(try JSON(parsing: #""\ud83d\ude00\/\b\t\u00e9""#) == .string("😀/\u{8}\té"))
    }

    @Test(arguments: [
        "", "01", "1.", "+1", "[1,]", "[,1]", "[1 2]", #"{"a":1,}"#, #"{"a"}"#, "{a:1}", "nul", "1 1", "\"a", "\"\n\"",
        #""\x""#, #""\ud83d""#, #""\ude00""#, #""\u+123""#, #""\u12""#, String(repeating: "[", count: 10_000),
    ])
    func refusesWhatIsNotJSON(text: String) {
        #expect(throws: MalformedJSON.self) { try JSON(parsing: text) }
    }

    @Test func digestIsFNV1a128() {
        #expect(digest(of: "") == "6c62272e07bb014262b821756295c58d")
        #expect(digest(of: "a") == "d228cb696f1a8caf78912b704e4a8964")
    }
}
