import Foundation
import RuntimeSupport
import Sales
import SchemagenCSQLite

/// A store with ten lines for each product, in 24 countries and 25 categories. Ten lines share each time of sale.
private func sales(lines: Int) throws -> URL {
    let url: URL = scratch.appending(path: "sales-\(lines).sqlite")
    if FileManager.default.fileExists(atPath: url.path) { return url }
    _ = try ModelContainer(for: SalesSchema.self, at: url)
    func numbers(below count: Int) -> String {
        "WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < \(count))"
    }
    try Database(url).execute(
        """
        \(numbers(below: lines / 10)) INSERT INTO Product (_id, name, category, rank)
        SELECT n + 1, 'Crème Number ' || n, 'Category ' || (n % 25), n % 7 FROM numbers;
        \(numbers(below: lines)) INSERT INTO Line (_id, note, country, channel, quantity, weight, price, soldAt, product)
        SELECT \(lines) + n, 'The Line Number ' || n, 'Country ' || (n * 7 % 24), iif(n % 3, 'shop', 'web'), n % 9 + 1,
            n % 50 + 0.5, (n % 90) || '.99', n / 10, n * 13 % \(lines / 10) + 1 FROM numbers
        """)
    // Opening it gives the names their keys.
    _ = try ModelContainer(for: SalesSchema.self, at: url)
    return url
}

private func comparison(
    _ name: String, target: Double?, ours: @escaping (ModelContext) throws -> Int,
    baseline: @escaping (Database) throws -> Int
) -> Comparison<Void> {
    Comparison(
        name: name, target: target, fixture: { try sales(lines: $0 * 100_000) },
        ours: { url, _ in
            let container: ModelContainer = try ModelContainer(for: SalesSchema.self, at: url)
            return { try ours(ModelContext(container)) }
        }, baseline: { database, _ in { try baseline(database) } })
}

private func checksum(_ lines: [Line.Snapshot]) -> Int {
    lines.reduce(0) { sum, line in
        let texts: Int = line.note.utf8.count + line.country.utf8.count + (line.channel == .web ? 1 : 0)
        let numbers: Int = line.quantity + (line.returned ?? 0) + Int(line.weight) + (line.price.isZero ? 0 : 1)
        return sum + texts + numbers + Int(line.soldAt.timeIntervalSinceReferenceDate)
    }
}

private func checksum(_ groups: [(String, Int, some CustomStringConvertible)]) -> Int {
    groups.map { "\($0) \($1) \($2)" }.hashValue
}

private func integer(_ statement: OpaquePointer?, _ column: Int32) -> Int {
    Int(sqlite3_column_int64(statement, column))
}

private var comparisons: [Comparison<Void>] {
    [
        comparison("`snapshots` of 100,000 lines", target: 1.5) { context in
            checksum(try context.snapshots(Line.all))
        } baseline: { database in
            let sql: String =
                "SELECT note, country, channel, quantity, returned, weight, price, soldAt FROM Line ORDER BY _id"
            return checksum(
                try database.rows(sql) { row in
                    guard let channel = Channel(rawValue: text(row, 2)), let price = Decimal(string: text(row, 6))
                    else { throw Failure("a line is damaged") }
                    return Line.Snapshot(
                        note: text(row, 0), country: text(row, 1), channel: channel, quantity: integer(row, 3),
                        returned: sqlite3_column_type(row, 4) == SQLITE_NULL ? nil : integer(row, 4),
                        weight: sqlite3_column_double(row, 5), price: price,
                        soldAt: Date(timeIntervalSinceReferenceDate: sqlite3_column_double(row, 7)))
                })
        },
        comparison("`select` a text and a number of 100,000 lines", target: 1.5) { context in
            try context.fetch(Line.all.select { ($0.note, $0.quantity) }).reduce(0) { $0 + $1.0.utf8.count + $1.1 }
        } baseline: { database in
            try database.rows("SELECT note, quantity FROM Line ORDER BY _id") { (text($0, 0), integer($0, 1)) }
                .reduce(0) { $0 + $1.0.utf8.count + $1.1 }
        },
        comparison("`select` one number of 100,000 lines", target: 1.5) { context in
            try context.fetch(Line.all.select { $0.quantity }).reduce(0, +)
        } baseline: { database in
            try database.rows("SELECT quantity FROM Line ORDER BY _id") { integer($0, 0) }.reduce(0, +)
        },
        comparison("Group 100,000 lines by country, and sum an Int", target: 1.3) { context in
            checksum(try context.fetch(Line.all.group { $0.country }.select { ($0.key, $0.count, $0.sum(\.quantity)) }))
        } baseline: { database in
            checksum(
                try database.rows("SELECT country, count(*), sum(quantity) FROM Line GROUP BY 1 ORDER BY 1") {
                    (text($0, 0), integer($0, 1), integer($0, 2))
                })
        },
        comparison("Group them by their product's category, and sum price times quantity", target: 1.3) { context in
            checksum(
                try context.fetch(
                    Line.all.group { $0.product.category }
                        .select { ($0.key, $0.count, $0.sum { $0.price * $0.quantity }) }))
        } baseline: { database in
            let sql: String = """
                SELECT category, count(*), sum(CAST(round(price * 100) AS INTEGER) * quantity) \
                FROM Line JOIN Product ON Product._id = product GROUP BY 1 ORDER BY 1
                """
            return checksum(try database.rows(sql) { (text($0, 0), integer($0, 1), Decimal(integer($0, 2)) / 100) })
        },
    ]
}

func benchmarkReports() throws {
    try Workload(comparisons: comparisons, rows: { _ in }, contents: [], clock: time).run(atTenTimes: false)
    try benchmarkIgnoring()
    try benchmarkPages()
}

/// A look-up that read the whole table would take a hundred times as long in the larger store.
private func benchmarkIgnoring() throws {
    let name: String = "1,000 look-ups that ignore case and accents, among 100,000 products and 1,000"
    guard isSelected(name) else { return }
    let measurements: [() throws -> Double] = try [1_000_000, 10_000].map { lines in
        let container: ModelContainer = try ModelContainer(for: SalesSchema.self, at: sales(lines: lines))
        let names: [String] = (0..<1000).map { "CRÉME number \($0 * (lines / 10_000))" }
        return {
            try time {
                let context: ModelContext = ModelContext(container)
                for name in names where try context.fetch(Product.where { $0.name == name }).count != 1 {
                    throw Failure("\(name) is not found")
                }
            }
        }
    }
    let times: [[Double]] = try samples(measurements)
    report(name, times[0], times[1], target: 2)
}

private func benchmarkPages() throws {
    let orders: KeyValuePairs<String, Query<Line>> = [
        "by an indexed date": Line.order(by: \.soldAt), "newest first": Line.order(by: \.soldAt, .descending),
        "with no order": Line.all, "by a number with no index": Line.order(by: \.quantity),
    ]
    for (manner, query) in orders {
        let name: String = "The last page of 1,000,000 lines \(manner), and the first"
        guard isSelected(name) else { continue }
        let container: ModelContainer = try ModelContainer(for: SalesSchema.self, at: sales(lines: 1_000_000))
        var last: String?
        for size in Array(repeating: 100_000, count: 9) + [99_950] {
            last = try ModelContext(container).page(query, after: last, size: size).next
        }
        let times: [[Double]] = try samples(
            [last, nil].map { cursor in
                {
                    try 1000
                        * time {
                            let page = try ModelContext(container).page(query, after: cursor, size: 50)
                            guard page.items.count == 50, (page.next == nil) == (cursor != nil) else {
                                throw Failure("\(name): it is another page")
                            }
                        }
                }
            })
        report(name, times[0], times[1], unit: "µs", target: 1.5)
    }
}
