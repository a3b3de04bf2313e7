import Foundation
import RuntimeSupport
import Shop

/// A context that holds a playlist and all its tracks.
private struct Crowd {
    let container: ModelContainer
    let context: ModelContext
    let playlist: Playlist
    let tracks: [Track]

    init(_ count: Int) throws {
        container = try ModelContainer(for: ShopSchema.self, at: scratch.appending(path: "\(UUID()).sqlite"))
        context = ModelContext(container)
        playlist = Playlist()
        tracks = (0..<count).map { Track(number: $0) }
        playlist.tracks.append(contentsOf: tracks)
        context.insert(playlist)
        try context.save()
    }
}

/// Work that should cost the same among 100,000 objects as among 100.
@MainActor func benchmarkSteadyCosts() throws {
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
    let turns: [[Double]] = try samples([100_000, 100].map(Crowd.init).map { try follower(of: $0) })
    report(
        "Follow a background save on the main actor, holding 100,000 objects and 100", turns[0], turns[1], unit: "µs",
        target: nil)
}

/// Measures the time from another context's save until the main context shows it.
@MainActor private func follower(of crowd: Crowd) throws -> () throws -> Double {
    let held: [Track] = try crowd.container.mainContext.fetch(Track.all)
    return {
        try (0..<40).map { step in
            crowd.tracks[step].number += 1
            try crowd.context.save()
            return 1000
                * time { while held[step].number != crowd.tracks[step].number { RunLoop.main.run(until: Date()) } }
        }.sorted()[20]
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
