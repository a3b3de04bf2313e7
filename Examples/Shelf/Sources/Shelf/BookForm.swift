import SwiftUI
import SwiftUISupport

/// Edits a book in a context of its own. Cancel forgets that context, and the edits with it.
struct BookForm: View {
    @Bindable var draft: Book
    @Environment(\.modelContext) private var sheet: ModelContext
    @Environment(\.dismiss) private var dismiss: DismissAction
    @State private var failure: String?

    var body: some View {
        let problem: String? = validate()
        NavigationStack {
            Form {
                TextField("Title", text: $draft.title)
                TextField("Author", text: $draft.author)
                if let message = problem ?? failure { Text(message) }
            }
            .toolbar {
                ToolbarItem(placement: .cancellationAction) { Button("Cancel") { dismiss() } }
                ToolbarItem(placement: .confirmationAction) { Button("Save") { save() }.disabled(problem != nil) }
            }
        }
    }

    private func validate() -> String? {
        // Reading `hasChanges` updates the view after every edit.
        do { if sheet.hasChanges { try draft.validate() } } catch { return "\(error)" }
        return nil
    }

    private func save() {
        do {
            try sheet.save()
            dismiss()
        } catch {
            failure = "\(error)"
        }
    }
}
