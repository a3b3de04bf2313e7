import Foundation
import LabModels
import RuntimeSupport

func say(_ line: String) { FileHandle.standardOutput.write(Data((line + "\n").utf8)) }

func counter(in context: ModelContext) throws -> Counter {
    guard let counter = try context.first(Counter.all) else { exit(2) }
    return counter
}

/// Has 64 tasks each try three times for a seat. The test holds the write lock until this says "beating", which takes
/// heartbeats on the pool and on the main actor while the tasks, two background saves and the autosave all wait.
@MainActor func bookSeats(in container: ModelContainer, limit: Int) async throws -> Never {
    container.mainContext.insert(Bead(number: 0))
    let saves = (1...2).map { number in
        Task.detached { try await container.withBackgroundContext { $0.insert(Bead(number: number)) } }
    }
    let tasks = (0..<64).map { _ in
        Task.detached {
            var booked = 0
            for _ in 0..<3 {
                booked += try await container.write { context in
                    let taken = try context.count(Entry.all)
                    if taken < limit { context.insert(Entry(number: taken)) }
                    return taken < limit ? 1 : 0
                }
            }
            return booked
        }
    }
    let poolBeats = Task.detached { for _ in 0..<20 { try await Task.sleep(for: .milliseconds(5)) } }
    for _ in 0..<20 { try await Task.sleep(for: .milliseconds(5)) }
    try await poolBeats.value
    say(container.mainContext.hasChanges && container.mainContext.saveError == nil ? "beating" : "did not wait")
    var booked = 0
    for task in tasks { booked += try await task.value }
    for save in saves { try await save.value }
    while container.mainContext.hasChanges, container.mainContext.saveError == nil {
        try await Task.sleep(for: .milliseconds(5))
    }
    say("booked \(booked)")
    exit(0)
}

/// Changes a row and adds three, with a save and a report of the new id after each.
private func step(_ number: Int, in context: ModelContext) throws {
    let target = try counter(in: context)
    target.value += 1
    for _ in 0..<3 {
        let entry = Entry(number: number, padding: String(repeating: "x", count: 3000), counter: target)
        try context.save()
        say("id \(entry.persistentID!.text)")
    }
}

func writeForever(in container: ModelContainer) async throws -> Never {
    while true {
        let value = try await container.write { context in
            let next = try counter(in: context).value + 1
            try step(next, in: context)
            return next
        }
        say("saved \(value)")
    }
}

/// It starts from the first name at every launch.
func runEachOnce(in container: ModelContainer) async throws -> Never {
    var number = 1
    while true {
        if try await container.runOnce("step \(number)", { [number] in try step(number, in: $0) }) {
            say("saved \(number)")
        }
        number += 1
    }
}
