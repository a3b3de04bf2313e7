import Foundation
import SchemagenCSQLite

struct AuthorRow {
    var key: Int64 = 0
    var name: String
    var email: String
    var books: [BookRow] = []
}

struct BookRow {
    var key: Int64 = 0
    var title: String
    var year: Int
    var price: Double
    var isInPrint: Bool
    var addedAt: Date
    var author: Int64?

    var checksum: Int {
        title.utf8.count + year + Int(price) + (isInPrint ? 1 : 0) + Int(addedAt.timeIntervalSinceReferenceDate)
    }
}

/// Each piece of work as an expert would write it by hand. Each returns a checksum of what it read.
extension Database {
    private static let bookColumns: String = "_id, title, year, price, isInPrint, addedAt, author"

    private func books(_ select: OpaquePointer?, _ body: (BookRow) -> Void) {
        while sqlite3_step(select) == SQLITE_ROW {
            body(
                BookRow(
                    key: sqlite3_column_int64(select, 0), title: text(select, 1),
                    year: Int(sqlite3_column_int64(select, 2)),
                    price: sqlite3_column_double(select, 3), isInPrint: sqlite3_column_int64(select, 4) != 0,
                    addedAt: Date(timeIntervalSinceReferenceDate: sqlite3_column_double(select, 5)),
                    author: sqlite3_column_type(select, 6) == SQLITE_NULL ? nil : sqlite3_column_int64(select, 6)))
        }
        sqlite3_reset(select)
    }

    private func allBooks() throws -> [BookRow] {
        var rows: [BookRow] = []
        books(try prepare("SELECT \(Database.bookColumns) FROM Book ORDER BY _id")) { rows.append($0) }
        return rows
    }

    private func author(_ select: OpaquePointer?) -> AuthorRow {
        AuthorRow(key: sqlite3_column_int64(select, 0), name: text(select, 1), email: text(select, 2))
    }

    func create(_ authors: [AuthorRow]) throws -> Int {
        let addAuthor: OpaquePointer? = try prepare("INSERT INTO Author (name, email) VALUES (?, ?)")
        let addBook: OpaquePointer? = try prepare(
            "INSERT INTO Book (title, year, price, isInPrint, addedAt, author) VALUES (?, ?, ?, ?, ?, ?)")
        try execute("BEGIN IMMEDIATE")
        for author in authors {
            bind(author.name, to: addAuthor, at: 1)
            bind(author.email, to: addAuthor, at: 2)
            try run(addAuthor)
            sqlite3_bind_int64(addBook, 6, lastKey)
            for book in author.books {
                bind(book.title, to: addBook, at: 1)
                sqlite3_bind_int64(addBook, 2, Int64(book.year))
                sqlite3_bind_double(addBook, 3, book.price)
                sqlite3_bind_int64(addBook, 4, book.isInPrint ? 1 : 0)
                sqlite3_bind_double(addBook, 5, book.addedAt.timeIntervalSinceReferenceDate)
                try run(addBook)
            }
        }
        try execute("COMMIT")
        return 0
    }

    func fetch() throws -> Int { try allBooks().reduce(0) { $0 + $1.checksum } }

    func fetchWithBooks() throws -> Int {
        var authors: [AuthorRow] = []
        var offsets: [Int64: Int] = [:]
        try execute("BEGIN")
        let select: OpaquePointer? = try prepare("SELECT _id, name, email FROM Author ORDER BY _id")
        while sqlite3_step(select) == SQLITE_ROW {
            offsets[sqlite3_column_int64(select, 0)] = authors.count
            authors.append(author(select))
        }
        books(try prepare("SELECT \(Database.bookColumns) FROM Book ORDER BY _id")) { book in
            if let offset = book.author.flatMap({ offsets[$0] }) { authors[offset].books.append(book) }
        }
        try execute("COMMIT")
        return authors.reduce(0) { $1.books.reduce($0 + $1.name.utf8.count) { $0 + $1.year } }
    }

    func lookUp(_ emails: [String]) throws -> Int {
        let select: OpaquePointer? = try prepare("SELECT _id, name, email FROM Author WHERE email = ?")
        var checksum: Int = 0
        for email in emails {
            bind(email, to: select, at: 1)
            if sqlite3_step(select) == SQLITE_ROW { checksum += author(select).name.utf8.count }
            sqlite3_reset(select)
        }
        return checksum
    }

    func update() throws -> Int {
        let books: [BookRow] = try allBooks()
        let update: OpaquePointer? = try prepare("UPDATE Book SET year = ? WHERE _id = ?")
        try execute("BEGIN IMMEDIATE")
        for book in books {
            sqlite3_bind_int64(update, 1, Int64(book.year + 1))
            sqlite3_bind_int64(update, 2, book.key)
            try run(update)
        }
        try execute("COMMIT")
        return books.count
    }

    /// By sets, which is quicker than a statement for each author. The condition keeps SQLite from truncating.
    func delete() throws -> Int {
        let authors: String = "SELECT _id FROM Author WHERE name != ''"
        try execute(
            """
            BEGIN IMMEDIATE;
            DELETE FROM "Book.tags" WHERE source IN (SELECT _id FROM Book WHERE author IN (\(authors)));
            DELETE FROM Book WHERE author IN (\(authors));
            DELETE FROM Author WHERE name != '';
            COMMIT
            """)
        return 0
    }

    /// Returns the work to time. The keys are read first, as the models are fetched first.
    func link() throws -> () throws -> Int {
        let (books, tags): ([Int64], [Int64]) = (
            try keys("SELECT _id FROM Book ORDER BY 1"), try keys("SELECT _id FROM Tag ORDER BY 1")
        )
        return { [self] in
            let insert: OpaquePointer? = try prepare(#"INSERT INTO "Book.tags" (source, target) VALUES (?, ?)"#)
            try execute("BEGIN IMMEDIATE")
            for (offset, book) in books.enumerated() {
                sqlite3_bind_int64(insert, 1, book)
                sqlite3_bind_int64(insert, 2, tags[offset % tags.count])
                try run(insert)
            }
            try execute("COMMIT")
            return books.count
        }
    }

    /// The steps of SQLite's own manual, without its closing check of foreign keys.
    func rebuild() throws -> Int {
        let definitions: [String] = try texts(
            "SELECT sql FROM sqlite_schema WHERE tbl_name = 'Book' ORDER BY type DESC")
        let table: String = definitions[0].replacing(#""Book""#, with: "NewBook", maxReplacements: 1).replacing(
            #""title" TEXT"#, with: #""title" TEXT NOT NULL"#)
        try execute(
            """
            PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE; \(table);
            INSERT INTO NewBook SELECT * FROM Book; DROP TABLE Book; ALTER TABLE NewBook RENAME TO Book;
            \(definitions.dropFirst().joined(separator: ";")); COMMIT
            """)
        return 0
    }
}
