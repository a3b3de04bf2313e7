import SwiftUI
import SwiftUISupport

/// Edits the main context's own objects, so each change is saved by itself.
struct BookDetail: View {
    @Bindable var book: Book
    @Environment(\.modelContext) private var context: ModelContext
    @State private var draft: Draft?
    @State private var failure: String?

    var body: some View {
        List {
            if let problem = failure ?? context.saveError?.description { Text(problem) }
            Text(book.title)
            TextField("Author", text: $book.author)
            Text(book.editedAt, style: .relative)
            ForEach(book.notes) { note in TextField("Note", text: Bindable(note).text) }
                .onDelete { book.notes.remove(atOffsets: $0) }
        }
        .toolbar {
            Button("Add Note") { book.notes.append(Note()) }
            Button("Edit") { edit() }
        }
        .sheet(item: $draft) { BookForm(draft: $0.book).modelContext($0.context) }
    }

    private func edit() {
        let sheet = ModelContext(context.container)
        failure = nil
        do { draft = Draft(context: sheet, book: try sheet.model(for: book)) } catch { failure = "\(error)" }
    }
}

private struct Draft: Identifiable {
    let context: ModelContext
    let book: Book

    var id: Book.ID { book.id }
}
