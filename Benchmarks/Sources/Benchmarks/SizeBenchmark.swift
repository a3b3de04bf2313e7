import Foundation

/// What the runtime and five models add to a stripped program.
func benchmarkSize() throws {
    let sizes: [Double] = try ["AppWithModels", "AppWithout"].map { name in
        let copy: URL = scratch.appending(path: name)
        try run(["strip", "-o", copy.path, products.appending(path: name).path])
        guard try run([copy.path]) == "[\"Ursula\"]\n" else { throw Failure("\(name) printed something else") }
        return Double(try Data(contentsOf: copy).count) / 1024
    }
    report("A stripped program with models, and without", [sizes[0]], [sizes[1]], unit: "KB", target: nil)
    report("What they add, and the budget", [sizes[0] - sizes[1]], [3072], unit: "KB", target: 1)
}
