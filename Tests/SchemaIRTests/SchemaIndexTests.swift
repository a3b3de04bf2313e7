import SchemaCompiler
import SchemaIR
import Testing

@Suite struct SchemaIndexTests {
    private let index: SchemaIndex

    init() throws {
        index = SchemaIndex(
            try Compiler.schema(
                """
                schema: S
                entities:
                  Animal:
                    attributes: { name: String, age: Int }
                    relationships: { keeper: Keeper?, friends: { to: [Animal], inverse: friends } }
                  Dog: { inherits: Animal, attributes: { breed: String } }
                  Puppy: { inherits: Dog }
                  Cat: { inherits: Animal }
                  Keeper:
                    relationships: { animals: [Animal], badge: { to: Badge?, inverse: holder }, pet: Cat? }
                  Badge: { relationships: { holder: Keeper? } }
                """))
    }

    @Test func walksInheritance() {
        #expect(index.lineage(of: "Puppy").map(\.name) == ["Animal", "Dog", "Puppy"])
        #expect(index.family(of: "Animal").map(\.name) == ["Animal", "Cat", "Dog", "Puppy"])
        #expect(index.entity("Puppy", isKindOf: "Animal") && !index.entity("Cat", isKindOf: "Dog"))
        #expect(index.attributes(of: "Puppy").map(\.path.description) == ["Animal.name", "Animal.age", "Dog.breed"])
    }

    @Test func classifiesEachLinkOnce() {
        let links = index.links().map { "\($0.first.path) \($0.kind) \($0.second?.path.description ?? "-")" }
        #expect(
            links == [
                "Animal.friends manyToMany Animal.friends", "Animal.keeper manyToOne Keeper.animals",
                "Badge.holder oneToOne Keeper.badge", "Keeper.pet manyToOne -",
            ])
        #expect(index.links().map(\.isSymmetric) == [true, false, false, false])
    }
}
