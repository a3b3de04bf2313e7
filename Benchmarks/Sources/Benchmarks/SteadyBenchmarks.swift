import Foundation
import RuntimeSupport
import Shop

/// A context that holds a playlist and all its tracks.
private struct Crowd {
    let context: ModelContext
    let playlist: Playlist
    let tracks: [Track]

    init(_ count: Int) throws {
        context = ModelContext(
            try ModelContainer(for: ShopSchema.self, at: scratch.appending(path: "\(UUID()).sqlite")))
        playlist = Playlist()
        tracks = (0..<count).map { Track(number: $0) }
        playlist.tracks.append(contentsOf: tracks)
        context.insert(playlist)
        try context.save()
    }
}

/// Work that should cost the same among 100,000 objects as among 100.
func benchmarkSteadyCosts() throws {
    let works: [(String, (Crowd, Int) throws -> Double)] = [
        (
            "Save one edit",
            { crowd, step in
                try time {
                    crowd.tracks[step].number += 1
                    try crowd.context.save()
                }
            }
        ),
        (
            "Append to a to-many",
            { crowd, step in
                let track: Track = Track(number: step)
                return time { crowd.playlist.tracks.append(track) }
            }
        ),
        (
            "Save one move",
            { crowd, step in
                crowd.playlist.tracks.move(from: step, to: crowd.tracks.count / 2 + step)
                return try time { try crowd.context.save() }
            }
        ),
    ]
    for (name, work) in works {
        let measurements: [() throws -> Double] = try [100_000, 100].map(Crowd.init).map { crowd in
            { try (0..<40).map { try work(crowd, $0) }.sorted()[20] * 1000 }
        }
        let times: [[Double]] = try samples(measurements)
        report("\(name), among 100,000 objects and among 100", times[0], times[1], unit: "µs", target: nil)
    }
    let times: [[Double]] = try samples(
        rounds: min(5, rounds), [100_000, 10_000].map { count in { try findOrCreate(count) } })
    report("Find or create 100,000 unsaved authors, and 10,000", times[0], times[1], target: 13)
    for isLive in [false, true] {
        let times: [[Double]] = try samples(
            rounds: min(5, rounds), [100_000, 10_000].map { count in { try drain(count, isLive: isLive) } })
        report(
            "Delete position 0 until \(isLive ? "`results`" : "a to-many") of 100,000 is empty, and of 10,000",
            times[0], times[1], target: 13)
    }
}

private func drain(_ count: Int, isLive: Bool) throws -> Double {
    let crowd = try Crowd(count)
    let results: Results<Track> = crowd.context.results(Track.all)
    return try time {
        while isLive ? !results.isEmpty : !crowd.playlist.tracks.isEmpty {
            try crowd.context.delete(isLive ? results[0] : crowd.playlist.tracks[0])
        }
    }
}

private func findOrCreate(_ count: Int) throws -> Double {
    let context: ModelContext = ModelContext(
        try ModelContainer(for: ShopSchema.self, at: copy(of: fixture(authors: 0))))
    return try time {
        for email in (0..<count).map(String.init) where try context.first(Author.where { $0.email == email }) == nil {
            context.insert(Author(name: "", email: email))
        }
    }
}

/// What the memory benchmark runs, in a process of its own.
func visitBooks(at path: String, expecting count: Int) throws {
    var visited: Int = 0
    try ModelContext(ModelContainer(for: ShopSchema.self, at: URL(filePath: path))).forEach(Book.all) {
        visited += $0.title.isEmpty ? 0 : 1
    }
    if visited != count { throw Failure("visited \(visited) books of \(count)") }
}

func benchmarkMemory() throws {
    let commands: [[String]] = try [100_000, 10_000].map {
        [CommandLine.arguments[0], "visit", try fixture(authors: $0).path, String($0 * 10)]
    }
    let peaks: [[Double]] = try samples(commands.map { command in { try peakMemory(of: command) } })
    report("`forEach` over 1,000,000 rows and 100,000: peak memory", peaks[0], peaks[1], unit: "MB", target: 1.5)
    let times: [[Double]] = try samples(commands.map { command in { try time { try run(command) } } })
    report("The same: time", times[0], times[1], target: 13)
}
