import Foundation
import RuntimeSupport

struct Complaint: Error, CustomStringConvertible {
    let description: String
}

extension Book {
    var summary: String { "[\(finishedAt == nil ? " " : "x")] \(title)" + tags.map { " #\($0.name)" }.joined() }
}

/// The app's commands. Each is one save.
struct ReadingList {
    static let usage: String = """
        usage: reading add TITLE AUTHOR [TAG...] | finish TITLE | list [TAG] | forget AUTHOR | drop-tag TAG | demo
        The list is kept in reading.sqlite, or in the file that READING_STORE names.
        """

    let context: ModelContext

    func run(_ arguments: [String]) throws {
        switch (arguments.first, arguments.count) {
        case ("add", 3...):
            let book: Book = Book(
                title: arguments[1], author: try context.upsert(Author(name: arguments[2]), by: \.name))
            for name in arguments[3...] { book.tags.append(try context.upsert(Tag(name: name), by: \.name)) }
        case ("finish", 2): try find(Book.where { $0.title == arguments[1] }).finishedAt = Date()
        case ("forget", 2): try context.delete(find(Author.where { $0.name == arguments[1] }))
        case ("drop-tag", 2): try context.delete(find(Tag.where { $0.name == arguments[1] }))
        case ("list", 1):
            for author in try context.fetch(Author.order(by: \.name).prefetch(\.books.tags)) {
                print(author.name)
                for book in author.books { print("  \(book.summary)") }
            }
        case ("list", 2):
            let tagged: Query<Book> = Book.where { $0.tags.any { $0.name == arguments[1] } }
            for book in try context.fetch(tagged.order(by: \.title)) {
                print("\(book.summary), by \(book.author.name)")
            }
        default: throw Complaint(description: ReadingList.usage)
        }
        try context.save()
    }

    private func find<Model>(_ query: Query<Model>) throws -> Model {
        guard let model = try context.first(query) else { throw Complaint(description: "no such \(Model.self)") }
        return model
    }
}
