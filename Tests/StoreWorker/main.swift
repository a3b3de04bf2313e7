import Foundation
import LabModels
import RuntimeSupport

// Usage: StoreWorker append|increment|fill|unprivileged|recover|bundle|book|write|once STORE [COUNT]
//        StoreWorker import STORE OLD
//        StoreWorker compete SERVER ROUNDS NAMESPACE

let arguments = CommandLine.arguments
let count = arguments.count > 3 ? Int(arguments[3]) ?? 0 : 0

/// One save that changes a row and adds three, so that half of it would show.
func step(_ counter: Counter, in context: ModelContext) throws {
    counter.value += 1
    for _ in 0..<3 { _ = Entry(number: counter.value, padding: String(repeating: "x", count: 3000), counter: counter) }
    try context.save()
}

do {
    if ["unprivileged", "recover", "bundle"].contains(arguments[1]), getuid() == 0, setuid(65534) != 0 { exit(2) }
    if arguments[1] == "compete" { try await compete(at: arguments[2], in: arguments[4], rounds: count) }
    let url = URL(filePath: arguments[2])
    if arguments[1] == "bundle" {
        say("read \(try counter(in: ModelContext(ModelContainer(for: LabSchema.self, readOnly: url))).value)")
        do { _ = try ModelContainer(for: LabSchema.self, at: url) } catch { say("\(error)") }
        exit(0)
    }
    if arguments[1] == "import" { try launch(at: url, importing: URL(filePath: arguments[3])) }
    let container = try ModelContainer(for: LabSchema.self, at: url)
    switch arguments[1] {
    case "book": try await bookSeats(in: container, limit: count)
    case "write": try await writeForever(in: container)
    case "once": try await runEachOnce(in: container)
    default: break
    }
    let context = ModelContext(container)
    if arguments[1] == "recover" { context.insert(Counter(value: 0)) }
    let target = try counter(in: context)
    switch arguments[1] {
    case "increment":
        var done = 0
        while done < count {
            try counter(in: context).value += 1
            do {
                try context.save()
                done += 1
            } catch let error as PersistenceError where error.kind == .conflict {
                context.rollback()
            }
        }
    case "unprivileged":
        say("read \(target.value)")
        try step(target, in: context)
    case "recover":
        // The first context holds the only connection, so the second opens one while the file is read-only.
        let second = ModelContext(container)
        second.insert(Counter(value: 1))
        for mode: mode_t in [0o444, 0o644] {
            chmod(arguments[2], mode)
            say((try? second.save()) == nil ? "failed" : "saved")
        }
    default:
        if arguments[1] == "fill" {
            signal(SIGXFSZ, SIG_IGN)
            var limit = rlimit(rlim_cur: rlim_t(count), rlim_max: rlim_t(count))
            #if os(Linux)
            setrlimit(__rlimit_resource_t(RLIMIT_FSIZE.rawValue), &limit)
            #else
            setrlimit(RLIMIT_FSIZE, &limit)
            #endif
        }
        while true {
            say("saved \(target.value)")
            try step(target, in: context)
        }
    }
} catch let error as PersistenceError {
    say("error \(error.kind)")
    exit(1)
}
