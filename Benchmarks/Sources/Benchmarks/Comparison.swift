import Foundation

/// One piece of work, done with the models and by hand. Each side gets ready, and returns the work to time. The work
/// includes releasing what it fetched or made, and gives a checksum of what it read.
struct Comparison<Rows> {
    let name: String
    let target: Double?
    /// The store to start from, for some multiple of the usual size.
    let fixture: (Int) throws -> URL
    let ours: (URL, Rows) throws -> () throws -> Int
    let baseline: (Database, Rows) throws -> () throws -> Int
}

/// The comparisons on one schema.
struct Workload<Rows> {
    let comparisons: [Comparison<Rows>]
    /// The data, for some multiple of the usual size.
    let rows: (Int) -> Rows
    /// Queries that give every value and link, whatever keys the rows have.
    let contents: [String]
    let clock: (() throws -> Void) throws -> Double

    func run(atTenTimes: Bool) throws {
        for item in comparisons where isSelected(item.name) {
            let trial = try Trial(item, of: self, scale: 1)
            if atTenTimes {
                let times: [[Double]] = try samples(
                    rounds: min(5, rounds), [Trial(item, of: self, scale: 10).ours, trial.ours])
                report("Ten times: \(item.name)", times[0], times[1], target: 13)
            } else {
                let times: [[Double]] = try samples([trial.ours, trial.baseline])
                report(item.name, times[0], times[1], target: item.target)
            }
        }
    }
}

/// One comparison at one size. The models and the baseline must read the same, and leave the same store.
private final class Trial<Rows> {
    private let item: Comparison<Rows>
    private let workload: Workload<Rows>
    private let source: URL
    private let rows: Rows
    private var results: Set<Int> = []
    private var digests: [Int] = []

    init(_ item: Comparison<Rows>, of workload: Workload<Rows>, scale: Int) throws {
        (self.item, self.workload, source, rows) = (item, workload, try item.fixture(scale), workload.rows(scale))
    }

    func ours() throws -> Double { try sample { try item.ours($0, rows) } }
    func baseline() throws -> Double { try sample { try item.baseline(Database($0), rows) } }

    private func sample(_ prepare: (URL) throws -> () throws -> Int) throws -> Double {
        let url: URL = try copy(of: source)
        let work: () throws -> Int = try prepare(url)
        let elapsed: Double = try workload.clock { results.insert(try work()) }
        if digests.count < 2 { digests.append(try workload.contents.map(Database(url).texts).hashValue) }
        guard results.count == 1, Set(digests).count == 1 else { throw Failure("\(item.name): the two sides disagree") }
        return withExtendedLifetime(work) { elapsed }
    }
}

func copy(of fixture: URL) throws -> URL {
    let url: URL = scratch.appending(path: "work.sqlite")
    for suffix in ["", "-wal", "-shm"] { try? FileManager.default.removeItem(atPath: url.path + suffix) }
    try FileManager.default.copyItem(at: fixture, to: url)
    try FileHandle(forUpdating: url).synchronize()
    return url
}
