import SchemaCompiler
import SchemaIR
import SchemaTestSupport
import Testing

@Suite struct JSONSchemaTests {
    private let root: JSON

    init() throws { root = try JSON(parsing: Repository.read("schemagen.schema.json")) }

    @Test(arguments: [
        ("", Vocabulary.file), ("entity", Vocabulary.entity), ("attribute", Vocabulary.attribute),
        ("relationship", Vocabulary.relationship), ("enum", Vocabulary.enumeration), ("case", Vocabulary.enumCase),
        ("struct", Vocabulary.structure), ("field", Vocabulary.field), ("mixin", Vocabulary.mixin),
    ])
    func hasTheCompilersKeysAndDescribesThem(definition: String, keys: [String]) throws {
        let object = try #require(definition.isEmpty ? root : root["definitions"]?[definition])
        let properties = try #require(object["properties"]?.members).filter { $0.key != "<<" }
        #expect(Set(properties.map(\.key)) == Set(keys))
        #expect(object["additionalProperties"] == .bool(false))
        for property in properties { #expect(resolved(property.value)?["description"] != nil, "\(property.key)") }
    }

    @Test func hasTheCompilersWords() {
        let definitions = root["definitions"]
        #expect(root["properties"]?["access"]?["enum"] == .strings(AccessLevel.allCases.map(\.rawValue)))
        #expect(
            definitions?["relationship"]?["properties"]?["deleteRule"]?["enum"]
                == .strings(DeleteRule.allCases.map(\.rawValue)))
        #expect(definitions?["store"]?["enum"] == .strings(StoreKind.allCases.map(\.rawValue)))
        #expect(definitions?["builtInType"]?["enum"] == .strings(ScalarType.allCases.map(\.rawValue)))
        #expect(definitions?["warning"]?["enum"] == .strings(Rule.warnings.map(\.id)))
    }

    @Test func everyReferenceResolves() {
        let names = root.text.matches(of: /"#\/definitions\/(\w+)"/).map { String($0.1) }
        #expect(Set(names) == Set(root["definitions"]?.members?.map(\.key) ?? []))
    }

    @Test func theLanguageReferenceNamesEveryKeyAndType() throws {
        let page = try Repository.read("docs/reference/language.md")
        let words =
            Vocabulary.file + Vocabulary.entity + Vocabulary.attribute + Vocabulary.relationship
            + Vocabulary.enumeration + Vocabulary.mixin
            + Vocabulary.structure + ScalarType.allCases.map(\.rawValue)
        for word in words { #expect(page.contains("`\(word)`"), "\(word)") }
    }

    private func resolved(_ value: JSON) -> JSON? {
        guard let name = value["$ref"]?.string?.split(separator: "/").last else { return value }
        return root["definitions"]?[String(name)]
    }
}
