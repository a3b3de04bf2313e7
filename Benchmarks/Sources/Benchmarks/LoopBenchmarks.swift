import Foundation
import Notes
import RuntimeSupport

/// A new context on a store with one folder, whose three lists each hold all the notes.
private struct Desk {
    let context: ModelContext
    let rival: ModelContext
    let folder: Folder
    let notes: [Note]
    let results: Results<Note>

    init(_ count: Int) throws {
        let container = try ModelContainer(for: NotesSchema.self, at: copy(of: Desk.store(notes: count)))
        (context, rival) = (ModelContext(container), ModelContext(container))
        folder = try context.fetch(Folder.all)[0]
        notes = try context.fetch(Note.all)
        results = context.results(Note.order(by: \.number))
    }

    private static func store(notes count: Int) throws -> URL {
        let url: URL = scratch.appending(path: "notes-\(count).sqlite")
        if FileManager.default.fileExists(atPath: url.path) { return url }
        let context = ModelContext(try ModelContainer(for: NotesSchema.self, at: url))
        let notes: [Note] = (0..<count).map { Note(number: $0) }
        context.insert(Folder(name: "all", plain: notes, sorted: notes, placed: notes))
        try context.save()
        return url
    }

    func saveAsRival(_ step: Int) throws {
        rival.insert(Topic(name: "rival \(step)"))
        try rival.save()
    }
}

/// Each is one step of a loop that has as many steps as there are notes.
private var loops: KeyValuePairs<String, (Desk, Int) throws -> Void> {
    [
        "Append after a sorted to-many's `last`": { desk, _ in
            desk.folder.sorted.append(Note(number: 1 + (desk.folder.sorted.last?.number ?? 0)))
        },
        "Edit the sort key of `sorted[i]`": { $0.folder.sorted[$1].number -= 1 },
        "Move a sorted to-many's `first` to the end": { $0.folder.sorted.first?.number = $0.notes.count + $1 },
        "Edit `results[i]`": { $0.results[$1].votes += 1 },
        "Delete a to-many's `last`": { desk, _ in try desk.folder.plain.last.map(desk.context.delete) },
        "Delete position 0 of a to-many": { desk, _ in try desk.context.delete(desk.folder.placed[0]) },
        "Delete position 0 of `results`": { desk, _ in try desk.context.delete(desk.results[0]) },
        "Delete a query's `first`": { desk, _ in
            try desk.context.first(Note.order(by: \.number)).map(desk.context.delete)
        },
        "Delete, and take back every other delete": { desk, step in
            try desk.context.delete(desk.notes[step])
            if step % 2 == 0 { desk.context.insert(desk.notes[step / 2]) }
        },
        "Read a slice": { desk, step in
            guard desk.folder.plain[step..<step + 1].first === desk.notes[step] else { throw Failure("a wrong slice") }
        },
        "Insert at position 1, and save": { desk, step in
            desk.folder.placed.insert(Note(number: step), at: 1)
            try desk.context.save()
        },
        "Insert one past `max`": { desk, _ in
            desk.context.insert(Note(number: 1 + (try desk.context.max(\.number, of: Note.all) ?? 0)))
        },
        "Find or create, through a to-one": { desk, step in
            guard try !desk.context.exists(Note.where { $0.plainIn.name == "\(step)" }) else { return }
            desk.context.insert(Note(number: step, plainIn: Folder(name: "\(step)")))
        },
        "Upsert a member of a one-way to-many": { desk, step in
            let topic = Topic(name: "\(step % 10)")
            desk.notes[step].topics.append(topic)
            try desk.context.upsert(topic, by: \.name)
        },
        "Query and edit, while another context saves": { desk, step in
            try desk.context.first(Note.where { $0.number == step })?.votes += 1
            if step % 10 == 0 { try desk.saveAsRival(step) }
        },
    ]
}

/// Ordinary loops, and the save that ends each, at two sizes.
func benchmarkLoops() throws {
    for (name, step) in loops where isSelected(name) {
        let measurements: [() throws -> Double] = [40_000, 4000].map { count in
            {
                let desk = try Desk(count)
                return try processorTime {
                    for number in 0..<count { try step(desk, number) }
                    try desk.context.save()
                }
            }
        }
        let times: [[Double]] = try samples(rounds: min(5, rounds), measurements)
        report(name, times[0], times[1], target: 13)
    }
}
