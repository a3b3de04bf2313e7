import Foundation
import Notes
import RuntimeSupport
import Shop

/// What the memory benchmarks run, each in a process of its own, given a store and a number of rows.
var memoryWork: [String: (URL, Int) throws -> Int] {
    func photos(at url: URL) throws -> ModelContext { ModelContext(try ModelContainer(for: NotesSchema.self, at: url)) }
    return [
        "visit-books": { url, _ in
            var visited: Int = 0
            try ModelContext(ModelContainer(for: ShopSchema.self, at: url)).forEach(Book.all) {
                visited += $0.title.isEmpty ? 0 : 1
            }
            return visited
        },
        "save-photos": { url, count in
            let context: ModelContext = try photos(at: url)
            for number in 0..<count {
                context.insert(Photo(bytes: Data(repeating: UInt8(number % 256), count: 1 << 20)))
                try context.save()
            }
            return try context.count(Photo.all)
        },
        "visit-photos": { url, _ in
            var bytes: Int = 0
            try photos(at: url).forEach(Photo.all) { bytes += $0.bytes.count }
            return bytes >> 20
        },
    ]
}

func benchmarkMemory() throws {
    let commands: [[String]] = try [100_000, 10_000].map {
        [CommandLine.arguments[0], "visit-books", try fixture(authors: $0).path, String($0 * 10)]
    }
    let peaks: [[Double]] = try samples(commands.map { command in { try peakMemory(of: command) } })
    report("`forEach` over 1,000,000 rows and 100,000: peak memory", peaks[0], peaks[1], unit: "MB", target: 1.5)
    let times: [[Double]] = try samples(commands.map { command in { try time { try run(command) } } })
    report("The same: time", times[0], times[1], target: 13)
    for (name, work) in [
        ("Save 300 values of 1 MB one by one", "save-photos"), ("`forEach` over them", "visit-photos"),
    ] {
        let path: String = scratch.appending(path: "photos.sqlite").path
        let peak: Double = try peakMemory(of: [CommandLine.arguments[0], work, path, "300"])
        report("\(name): peak memory, and the limit", [peak], [120], unit: "MB", target: 1)
    }
}
