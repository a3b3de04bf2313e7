import SchemaCompiler
import Testing

@Suite struct SpellingTests {
    @Test(arguments: [
        ("Cafe", "Café", true), ("Strase", "Straße", true), ("Книги", "Книга", true), ("図書", "図書館", true),
        ("Дом", "Кот", false), ("本", "木", false), ("Cat", "Dog", false),
    ])
    func anEditIsOneLetterInAnyScript(typed: String, name: String, isSuggested: Bool) {
        #expect(Spelling.nearest(to: typed, among: [name]) == (isSuggested ? name : nil))
    }
}
