import RuntimeSupport
import Shop

let context: ModelContext = ModelContext(try ModelContainer(inMemoryFor: ShopSchema.self))
context.insert(Author(name: "Ursula", email: "ursula@example.org"))
try context.save()
print(try context.fetch(Author.all).map(\.name))
