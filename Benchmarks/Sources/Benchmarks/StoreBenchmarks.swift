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

func copy(of fixture: URL) throws -> URL {
    let url: URL = scratch.appending(path: "work.sqlite")
    for suffix in ["", "-wal", "-shm"] { try? FileManager.default.removeItem(atPath: url.path + suffix) }
    try FileManager.default.copyItem(at: fixture, to: url)
    try FileHandle(forUpdating: url).synchronize()
    return url
}

/// Each side gets ready, and returns the work to time. The work includes releasing what it fetched or made.
private struct Case {
    let name: String
    let target: Double?
    var fixture: (Int) throws -> URL = { try Benchmarks.fixture(authors: $0) }
    let ours: (URL, [AuthorRow]) throws -> () throws -> Int
    let baseline: (Database, [AuthorRow]) throws -> () throws -> Int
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

private var cases: [Case] {
    [
        Case(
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
        Case(
            name: "Fetch 100,000 books and read every attribute", target: 2.0,
            ours: inContext { context, _ in
                try context.fetch(Book.all).reduce(0) {
                    $0
                        + BookRow(
                            title: $1.title, year: $1.year, price: $1.price, isInPrint: $1.isInPrint,
                            addedAt: $1.addedAt
                        ).checksum
                }
            }, baseline: { database, _ in database.fetch }),
        Case(
            name: "Fetch 10,000 authors with their books prefetched", target: 2.5,
            ours: inContext { context, _ in checksum(ofBooksOf: try context.fetch(Author.all.prefetch(\.books))) },
            baseline: { database, _ in database.fetchWithBooks }),
        Case(
            name: "The same with no prefetch, touching `books` in a loop", target: 3.5,
            ours: inContext { context, _ in checksum(ofBooksOf: try context.fetch(Author.all)) },
            baseline: { database, _ in database.fetchWithBooks }),
        Case(
            name: "10,000 look-ups by a unique attribute", target: 2.5,
            ours: inContext { context, rows in
                try rows.reduce(0) { sum, row in
                    try sum + (context.first(Author.where { $0.email == row.email })?.name.utf8.count ?? 0)
                }
            },
            baseline: { database, rows in
                let emails: [String] = rows.map(\.email)
                return { try database.lookUp(emails) }
            }),
        Case(
            name: "Fetch 100,000 books, change one attribute, save", target: 1.8,
            ours: inContext { context, _ in
                let books: [Book] = try context.fetch(Book.all)
                for book in books { book.year += 1 }
                try context.save()
                return books.count
            }, baseline: { database, _ in database.update }),
        Case(
            name: "Delete 10,000 authors by a query, cascading to 100,000 books", target: 1.2,
            ours: inContext { context, _ in
                try context.delete(Author.where { $0.name != "" })
                try context.save()
                return 0
            }, baseline: { database, _ in database.delete }),
        Case(
            name: "The same, fetching the authors and deleting each", target: nil,
            ours: inContext { context, _ in
                for author in try context.fetch(Author.all) { try context.delete(author) }
                try context.save()
                return 0
            }, baseline: { database, _ in database.delete }),
        Case(
            name: "Link 100,000 book and tag pairs, save", target: 1.6,
            ours: { url, _ in
                let context: ModelContext = ModelContext(try ModelContainer(for: Shop.ShopSchema.self, at: url))
                let (books, tags): ([Book], [Tag]) = (try context.fetch(Book.all), try context.fetch(Tag.all))
                return {
                    for (offset, book) in books.enumerated() { book.tags.append(tags[offset % tags.count]) }
                    try context.save()
                    return books.count
                }
            }, baseline: { database, _ in try database.link() }),
        Case(
            name: "Migrate 1,000,000 rows through a table rebuild", target: 1.3,
            fixture: { try fixture(authors: $0 * 10, isEarly: true) },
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

/// One case at one size. The models and the baseline must read the same, and leave the same store.
private final class Trial {
    private let item: Case
    private let source: URL
    private let rows: [AuthorRow]
    private var results: Set<Int> = []
    private var digests: [Int] = []

    init(_ item: Case, authors: Int) throws {
        (self.item, source, rows) = (item, try item.fixture(authors), authorRows(authors))
    }

    func ours() throws -> Double { try sample { try item.ours($0, rows) } }
    func baseline() throws -> Double { try sample { try item.baseline(Database($0), rows) } }

    private func sample(_ prepare: (URL) throws -> () throws -> Int) throws -> Double {
        let url: URL = try copy(of: source)
        let work: () throws -> Int = try prepare(url)
        let elapsed: Double = try time { results.insert(try work()) }
        if digests.count < 2 { digests.append(try Database(url).digest()) }
        guard results.count == 1, Set(digests).count == 1 else { throw Failure("\(item.name): the two sides disagree") }
        return withExtendedLifetime(work) { elapsed }
    }
}

/// Set ONLY to part of a name, to run those cases alone.
func benchmarkStore(atTenTimes: Bool) throws {
    for item in cases where item.name.contains(ProcessInfo.processInfo.environment["ONLY"] ?? " ") {
        let trial: Trial = try Trial(item, authors: 10_000)
        if atTenTimes {
            let times: [[Double]] = try samples(
                rounds: min(5, rounds), [Trial(item, authors: 100_000).ours, trial.ours])
            report("Ten times: \(item.name)", times[0], times[1], target: 13)
        } else {
            let times: [[Double]] = try samples([trial.ours, trial.baseline])
            report(item.name, times[0], times[1], target: item.target)
        }
    }
}
