import Foundation
import PostgresSupport
import Shop

/// The bookshop on the server that `Scripts/postgres.sh` has started, beside hand-written libpq on the same tables.
func benchmarkPostgres() throws {
    guard let url = ProcessInfo.processInfo.environment["SCHEMAGEN_POSTGRES"] else {
        throw Failure("there is no server")
    }
    let baseline = try PostgresBaseline(url)
    try baseline.execute("DROP SCHEMA IF EXISTS shop CASCADE")
    let container = try ModelContainer(for: Shop.ShopSchema.self, postgres: PostgresConfiguration(url))
    try baseline.prepare()
    let rows: [AuthorRow] = authorRows(10_000)

    func empty() throws { try baseline.execute("TRUNCATE shop.author, shop.book CASCADE") }

    /// Each side gets ready, and returns the work to time. The two must read the same, and leave the same rows.
    func compare(
        _ name: String, target: Double?, ours: @escaping () throws -> () throws -> Int,
        theirs: @escaping () throws -> () throws -> Int
    ) throws {
        guard isSelected(name) else { return }
        var (sums, digests): (Set<Int>, [String]) = ([], [])
        let times: [[Double]] = try samples(
            [ours, theirs].map { prepare in
                {
                    let work: () throws -> Int = try prepare()
                    let elapsed: Double = try time { sums.insert(try work()) }
                    if digests.count < 2 { digests.append(try baseline.contents()) }
                    return elapsed
                }
            })
        guard sums.count == 1, Set(digests).count == 1 else { throw Failure("\(name): the two sides disagree") }
        report(name, times[0], times[1], target: target)
    }

    func create(_ authors: ArraySlice<AuthorRow>) throws {
        let context = ModelContext(container)
        for row in authors {
            let books: [Shop.Book] = row.books.map {
                Shop.Book(title: $0.title, year: $0.year, price: $0.price, isInPrint: $0.isInPrint, addedAt: $0.addedAt)
            }
            context.insert(Shop.Author(name: row.name, email: row.email, books: books))
        }
        try context.save()
    }

    func inserting(_ batches: [ArraySlice<AuthorRow>], by create: @escaping (ArraySlice<AuthorRow>) throws -> Void) -> (
    ) throws -> () throws -> Int {
        {
            try empty()
            return {
                for batch in batches { try create(batch) }
                return 0
            }
        }
    }

    try compare(
        "Create and save 10,000 authors with 100,000 books", target: 2, ours: inserting([rows[...]], by: create),
        theirs: inserting([rows[...]], by: baseline.create))
    let small: [ArraySlice<AuthorRow>] = rows.prefix(500).map {
        [AuthorRow(name: $0.name, email: $0.email, books: Array($0.books.prefix(2)))]
    }
    /// First beside a save with the same promises, and then beside the least that writes the rows.
    func compareSaves(
        _ name: String, ours: @escaping () throws -> () throws -> Int, theirs: @escaping () throws -> () throws -> Int
    ) throws {
        try compare(name, target: 1.5, ours: ours, theirs: theirs)
        baseline.isSafe = false
        defer { baseline.isSafe = true }
        try compare(name + ", and unchecked in one round trip", target: nil, ours: ours, theirs: theirs)
    }
    try compareSaves(
        "500 saves, each of a new author with two books", ours: inserting(small, by: create),
        theirs: inserting(small, by: baseline.create))

    try empty()
    try create(rows[...])
    try baseline.execute("VACUUM ANALYZE shop.author, shop.book")
    try compare("10,000 look-ups by a unique attribute", target: 1.5) {
        {
            let context = ModelContext(container)
            return try rows.reduce(0) { sum, row in
                try sum + (context.first(Shop.Author.where { $0.email == row.email })?.name.utf8.count ?? 0)
            }
        }
    } theirs: {
        { try rows.reduce(0) { try $0 + (baseline.find($1.email)?.name.utf8.count ?? 0) } }
    }
    try compare("Fetch 100,000 books and read every attribute", target: 2) {
        {
            try ModelContext(container).fetch(Shop.Book.all).reduce(0) {
                $0
                    + BookRow(
                        title: $1.title, year: $1.year, price: $1.price, isInPrint: $1.isInPrint, addedAt: $1.addedAt
                    ).checksum
            }
        }
    } theirs: {
        { try baseline.books().reduce(0) { $0 + $1.checksum } }
    }
    let reset: String = "UPDATE shop.author SET name = 'Before' WHERE name = 'After'"
    try compareSaves("500 saves, each of one changed attribute") {
        try baseline.execute(reset)
        let context = ModelContext(container)
        let authors: [Shop.Author] = try context.fetch(Shop.Author.all.limit(500))
        return {
            for author in authors {
                author.name = "After"
                try context.save()
            }
            return 0
        }
    } theirs: {
        try baseline.execute(reset)
        let authors: [AuthorRow] = try rows.prefix(500).compactMap { try baseline.find($0.email) }
        return {
            for author in authors { try baseline.rename(author.key, from: author.name, to: "After") }
            return 0
        }
    }
}
