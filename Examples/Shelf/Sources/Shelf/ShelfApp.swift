import SwiftUI
import SwiftUISupport

@main
struct ShelfApp: App {
    private let container: ModelContainer

    init() {
        do {
            let file: URL = URL.applicationSupportDirectory.appending(path: "Shelf/Shelf.sqlite")
            container = try ModelContainer(for: ShelfSchema.self, at: file)
            try container.runOnce("seed") { context in
                context.insert(Book(title: "Solaris", author: "Stanisław Lem", notes: [Note(text: "Lent to Ada")]))
                context.insert(Book(title: "The Lathe of Heaven", author: "Ursula K. Le Guin"))
            }
        } catch {
            fatalError("The store cannot be opened: \(error)")
        }
        container.mainContext.isUndoEnabled = true
    }

    var body: some Scene {
        WindowGroup { ShelfView() }
            .modelContainer(container)
    }
}
