import Foundation

let groups: KeyValuePairs<String, @MainActor () throws -> Void> = [
    "chat": { try chat.run(atTenTimes: false) },
    "store": { try shop.run(atTenTimes: false) },
    "reports": benchmarkReports,
    "writers": benchmarkWriters,
    "postgres": benchmarkPostgres,
    "undo": benchmarkUndo,
    "loops": benchmarkLoops,
    "steady": benchmarkSteadyCosts,
    "memory": benchmarkMemory,
    "tool": benchmarkTool,
    "entities": benchmarkManyEntities,
    "import": benchmarkImport,
    "history": benchmarkHistory,
    "editor": benchmarkEditor,
    "build": benchmarkBuild,
    "typecheck": benchmarkTypeChecking,
    "size": benchmarkSize,
    "scale": {
        try chat.run(atTenTimes: true)
        try shop.run(atTenTimes: true)
    },
]
let arguments: [String] = Array(CommandLine.arguments.dropFirst())

do {
    if arguments.count == 3, let work = memoryWork[arguments[0]], let count = Int(arguments[2]) {
        guard try work(URL(filePath: arguments[1]), count) == count else {
            throw Failure("\(arguments[0]) missed rows")
        }
    } else {
        guard Set(arguments).isSubset(of: groups.map(\.key)) else {
            throw Failure("the groups are \(groups.map(\.key))")
        }
        try FileManager.default.createDirectory(at: scratch, withIntermediateDirectories: true)
        defer { try? FileManager.default.removeItem(at: scratch) }
        print("| Work | Measured | Compared with | Ratio | Target |\n|---|--:|--:|--:|--:|")
        for (name, group) in groups where arguments.isEmpty || arguments.contains(name) { try group() }
    }
} catch {
    print("error: \(error)")
    exit(1)
}
