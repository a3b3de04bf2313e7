import EarlyShop
import Foundation
import RuntimeSupport
import Shop

private typealias Author = Shop.Author
private typealias Book = Shop.Book
private typealias Tag = Shop.Tag

private func bookRow(_ number: Int) -> BookRow {
    let (year, price): (Int, Double) = (1900 + number % 120, Double(number % 90) + 0.99)
    return BookRow(
        title: "The Book Number \(number)", year: year, price: price, isInPrint: number.isMultiple(of: 3),
        addedAt: Date(timeIntervalSinceReferenceDate: Double(number) + 0.5))
}

/// Ten books for each author.
func authorRows(_ count: Int) -> [AuthorRow] {
    (0..<count).map { number in
        let books: [BookRow] = (0..<10).map { bookRow(number * 10 + $0) }
        return AuthorRow(name: "Author \(number)", email: "author\(number)@example.org", books: books)
    }
}

/// A store with the given authors, their books and 100 tags. It is made once.
func fixture(authors: Int, isEarly: Bool = false) throws -> URL {
    let url: URL = scratch.appending(path: "fixture-\(authors)-\(isEarly).sqlite")
    if FileManager.default.fileExists(atPath: url.path) { return url }
    _ =
        isEarly
        ? try ModelContainer(for: EarlyShop.ShopSchema.self, at: url)
        : try ModelContainer(for: Shop.ShopSchema.self, at: url)
    let database: Database = try Database(url)
    _ = try database.create(authorRows(authors))
    try database.execute((0..<100).map { "INSERT INTO Tag (name) VALUES ('tag \($0)');" }.joined())
    return url
}

private func inContext(_ work: @escaping (ModelContext, [AuthorRow]) throws -> Int) -> (URL, [AuthorRow]) throws -> ()
    throws -> Int
{
    { url, rows in
        let container: ModelContainer = try ModelContainer(for: Shop.ShopSchema.self, at: url)
        return { try work(ModelContext(container), rows) }
    }
}

private func checksum(ofBooksOf authors: [Author]) -> Int {
    authors.reduce(0) { $1.books.reduce($0 + $1.name.utf8.count) { $0 + $1.year } }
}

private func filled(_ scale: Int) throws -> URL { try fixture(authors: scale * 10_000) }

private var comparisons: [Comparison<[AuthorRow]>] {
    [
        Comparison(
            name: "Create and save 10,000 authors with 100,000 books", target: 1.6,
            fixture: { _ in try fixture(authors: 0) },
            ours: inContext { context, rows in
                for row in rows {
                    let author: Author = Author(name: row.name, email: row.email)
                    context.insert(author)
                    for book in row.books {
                        author.books.append(
                            Book(
                                title: book.title, year: book.year, price: book.price, isInPrint: book.isInPrint,
                                addedAt: book.addedAt))
                    }
                }
                try context.save()
                return 0
            }, baseline: { database, rows in { try database.create(rows) } }),
        Comparison(
            name: "Fetch 100,000 books and read every attribute", target: 2.0, fixture: filled,
            ours: inContext { context, _ in
                try context.fetch(Book.all).reduce(0) {
                    $0
                        + BookRow(
                            title: $1.title, year: $1.year, price: $1.price, isInPrint: $1.isInPrint,
                            addedAt: $1.addedAt
                        ).checksum
                }
            }, baseline: { database, _ in database.fetch }),
        Comparison(
            name: "Fetch 10,000 authors with their books prefetched", target: 2.5, fixture: filled,
            ours: inContext { context, _ in checksum(ofBooksOf: try context.fetch(Author.all.prefetch(\.books))) },
            baseline: { database, _ in database.fetchWithBooks }),
        Comparison(
            name: "The same with no prefetch, touching `books` in a loop", target: 3.5, fixture: filled,
            ours: inContext { context, _ in checksum(ofBooksOf: try context.fetch(Author.all)) },
            baseline: { database, _ in database.fetchWithBooks }),
        Comparison(
            name: "10,000 look-ups by a unique attribute", target: 2.5, fixture: filled,
            ours: inContext { context, rows in
                try rows.reduce(0) { sum, row in
                    try sum + (context.first(Author.where { $0.email == row.email })?.name.utf8.count ?? 0)
                }
            },
            baseline: { database, rows in
                let emails: [String] = rows.map(\.email)
                return { try database.lookUp(emails) }
            }),
        Comparison(
            name: "Fetch 100,000 books, change one attribute, save", target: 1.8, fixture: filled,
            ours: inContext { context, _ in
                let books: [Book] = try context.fetch(Book.all)
                for book in books { book.year += 1 }
                try context.save()
                return books.count
            }, baseline: { database, _ in database.update }),
        Comparison(
            name: "Delete 10,000 authors by a query, cascading to 100,000 books", target: 1.2, fixture: filled,
            ours: inContext { context, _ in
                try context.delete(Author.where { $0.name != "" })
                try context.save()
                return 0
            }, baseline: { database, _ in database.delete }),
        Comparison(
            name: "The same, fetching the authors and deleting each", target: nil, fixture: filled,
            ours: inContext { context, _ in
                for author in try context.fetch(Author.all) { try context.delete(author) }
                try context.save()
                return 0
            }, baseline: { database, _ in database.delete }),
        Comparison(
            name: "Link 100,000 book and tag pairs, save", target: 1.6, fixture: filled,
            ours: { url, _ in
                let context: ModelContext = ModelContext(try ModelContainer(for: Shop.ShopSchema.self, at: url))
                let (books, tags): ([Book], [Tag]) = (try context.fetch(Book.all), try context.fetch(Tag.all))
                return {
                    for (offset, book) in books.enumerated() { book.tags.append(tags[offset % tags.count]) }
                    try context.save()
                    return books.count
                }
            }, baseline: { database, _ in try database.link() }),
        Comparison(
            name: "Migrate 1,000,000 rows through a table rebuild", target: 1.3,
            fixture: { try fixture(authors: $0 * 100_000, isEarly: true) },
            ours: { url, _ in
                var container: ModelContainer?
                return {
                    // Kept, so that closing the file is not timed. Nor is it for the baseline.
                    container = try ModelContainer(for: Shop.ShopSchema.self, at: url)
                    return container == nil ? 1 : 0
                }
            }, baseline: { database, _ in database.rebuild }),
    ]
}

var shop: Workload<[AuthorRow]> {
    Workload(
        comparisons: comparisons, rows: { authorRows($0 * 10_000) },
        contents: [
            "SELECT name || email FROM Author ORDER BY _id",
            """
            SELECT title || year || price || isInPrint || addedAt || ifnull(email, '') \
            FROM Book LEFT JOIN Author ON Author._id = author ORDER BY Book._id
            """,
            #"SELECT title || name FROM "Book.tags" JOIN Book ON Book._id = source JOIN Tag ON Tag._id = target ORDER BY 1"#,
            #"SELECT name || "notnull" FROM pragma_table_info('Book') UNION ALL SELECT name FROM pragma_index_list('Book')"#,
        ], clock: time)
}
