import Foundation
import SchemagenCSQLite
import Shop
import UndoSupport

private let transactionCount: Int = 2000

private func inContainer(_ work: @escaping (ModelContainer, [AuthorRow]) throws -> Int) -> (URL, [AuthorRow]) throws ->
    () throws -> Int
{
    { url, rows in
        let container = try ModelContainer(for: ShopSchema.self, at: url)
        return { try work(container, rows) }
    }
}

/// Read, check, write: finds an author by a unique attribute, and renames her.
private func rename(_ email: String, in context: ModelContext) throws -> Int {
    guard let author = try context.first(Author.where { $0.email == email }) else { return 0 }
    author.name += "!"
    return author.name.utf8.count
}

extension Database {
    fileprivate func updateAll() throws -> Int {
        try execute("BEGIN IMMEDIATE; UPDATE Book SET year = year + 1, isInPrint = 0 WHERE year > 0; COMMIT")
        return 0
    }

    /// Returns the work of one transaction, with its statements prepared.
    fileprivate func renaming() throws -> (String) throws -> Int {
        let (begin, commit): (OpaquePointer?, OpaquePointer?) = (try prepare("BEGIN IMMEDIATE"), try prepare("COMMIT"))
        let select: OpaquePointer? = try prepare("SELECT _id, name, email FROM Author WHERE email = ?")
        let update: OpaquePointer? = try prepare("UPDATE Author SET name = ? WHERE _id = ?")
        return { [self] email in
            try run(begin)
            bind(email, to: select, at: 1)
            guard sqlite3_step(select) == SQLITE_ROW else { throw Failure("no \(email)") }
            let (key, name): (Int64, String) = (sqlite3_column_int64(select, 0), text(select, 1) + "!")
            sqlite3_reset(select)
            bind(name, to: update, at: 1)
            sqlite3_bind_int64(update, 2, key)
            try run(update)
            try run(commit)
            return name.utf8.count
        }
    }
}

/// Awaits one transaction after another.
private func awaitingEach(of rows: [AuthorRow], _ write: @escaping @Sendable (String) async throws -> Int) throws -> Int
{
    let emails: [String] = rows.prefix(transactionCount).map(\.email)
    nonisolated(unsafe) var result: Result<Int, any Error> = .success(0)
    let done = DispatchSemaphore(value: 0)
    Task.detached {
        do {
            var checksum: Int = 0
            for email in emails { checksum += try await write(email) }
            result = .success(checksum)
        } catch { result = .failure(error) }
        done.signal()
    }
    done.wait()
    return try result.get()
}

private var comparisons: [Comparison<[AuthorRow]>] {
    let filled: (Int) throws -> URL = { try fixture(authors: $0 * 10_000) }
    return [
        Comparison(
            name: "`update` two attributes of 100,000 books", target: 1.3, fixture: filled,
            ours: inContainer { container, _ in
                try container.write { context in
                    try context.update(Book.where { $0.year > 0 }) {
                        $0.year += 1
                        $0.isInPrint = false
                    }
                }
                return 0
            }, baseline: { database, _ in database.updateAll }),
        Comparison(
            name: "2,000 `write`s that each find and edit one row", target: 1.5, fixture: filled,
            ours: inContainer { container, rows in
                try rows.prefix(transactionCount).reduce(0) { sum, row in
                    try sum + container.write { try rename(row.email, in: $0) }
                }
            },
            baseline: { database, rows in
                let rename: (String) throws -> Int = try database.renaming()
                return { try rows.prefix(transactionCount).reduce(0) { try $0 + rename($1.email) } }
            }),
        Comparison(
            name: "The same with `await`, and by hand on a serial queue", target: 1.5, fixture: filled,
            ours: inContainer { container, rows in
                try awaitingEach(of: rows) { email in try await container.write { try rename(email, in: $0) } }
            },
            baseline: { database, rows in
                nonisolated(unsafe) let rename: (String) throws -> Int = try database.renaming()
                let queue = DispatchQueue(label: "baseline")
                return {
                    try awaitingEach(of: rows) { email in
                        try await withCheckedThrowingContinuation { continuation in
                            queue.async { continuation.resume(with: Result { try rename(email) }) }
                        }
                    }
                }
            }),
    ]
}

func benchmarkWriters() throws {
    try Workload(comparisons: comparisons, rows: shop.rows, contents: shop.contents, clock: time).run(atTenTimes: false)
}

/// What turning undo on costs.
func benchmarkUndo() throws {
    let rows: [AuthorRow] = authorRows(transactionCount)
    let cases: KeyValuePairs<String, (ModelContext) throws -> Void> = [
        "2,000 saves of one edit": { context in
            for row in rows {
                _ = try rename(row.email, in: context)
                try context.save()
            }
        },
        "Delete 10,000 authors with 100,000 books, and save": { context in
            try context.delete(Author.all)
            try context.save()
        },
    ]
    for (name, work) in cases where isSelected(name) {
        let times: [[Double]] = try samples(
            rounds: min(5, rounds),
            [true, false].map { isOn in
                {
                    let context = ModelContext(
                        try ModelContainer(for: ShopSchema.self, at: copy(of: fixture(authors: 10_000))))
                    context.isUndoEnabled = isOn
                    return try time { try work(context) }
                }
            })
        report("\(name), with undo and without", times[0], times[1], target: nil)
    }
}
