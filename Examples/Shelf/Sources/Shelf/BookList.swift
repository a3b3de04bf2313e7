import SwiftUI
import SwiftUISupport

struct ShelfView: View {
    @State private var search: String = ""

    var body: some View {
        NavigationStack {
            BookList(matching: search)
                .searchable(text: $search, prompt: "Title")
        }
    }
}

struct BookList: View {
    @Environment(\.modelContext) private var context: ModelContext
    @Fetch<Book> private var books: [Book]
    @State private var failure: String?

    init(matching search: String) {
        _books = Fetch(Book.where { $0.title.contains(search, ignoringCase: true) }.order(by: \.title))
    }

    var body: some View {
        List {
            if let problem = failure ?? (context.saveError ?? $books.error)?.description { Text(problem) }
            ForEach(books) { book in
                NavigationLink(book.title) { BookDetail(book: book) }
            }
            .onDelete { delete(at: $0) }
        }
        .toolbar {
            Button("Add Book") { context.insert(Book(title: "Untitled")) }
        }
    }

    private func delete(at offsets: IndexSet) {
        failure = nil
        do { try context.delete(offsets.map { books[$0] }) } catch { failure = "\(error)" }
    }
}
