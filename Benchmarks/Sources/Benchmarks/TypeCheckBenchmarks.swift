import Foundation

private let nineTerms: [String] = [
    "$0.quantity + $0.product.rank > 10", "$0.quantity * 2 < 100", "$0.price * $0.quantity >= 50", #"$0.note != """#,
    "$0.weight - 0.5 <= 9.5", "($0.returned ?? 0) + 1 != limit", "$0.product.rank > 2", "$0.channel == .web",
    #"!$0.country.hasPrefix("x")"#,
]

/// Each wrong term, and a word that its error must hold.
private let mistakes: KeyValuePairs<String, String> = [
    #"$0.ntoe == "a""#: "'ntoe'", #"$0.quantity == "a""#: "a String", #"$0.quantity + "a" > 1"#: "'String'",
    "$0.quantity + $0.weight > 1": "Double", "$0.quantity * 1.5 > 2": "Double", "$0.channel == .wbe": "'wbe'",
    #"$0.product.nmae == "a""#: "'nmae'", "$0.price * $0.weight > 1": "Double", "$0.quantity / 2 > 1": "divi",
]

/// How long the compiler takes over a condition of ten terms, by its own clock.
func benchmarkTypeChecking() throws {
    try benchmarkTerms(joinedBy: " && ", named: "and")
    try benchmarkTerms(joinedBy: " || ", named: "or")
}

private func benchmarkTerms(joinedBy separator: String, named name: String) throws {
    let right: String = (nineTerms + ["$0.quantity - $0.product.rank == 3"]).joined(separator: separator)
    let times: [Double] = try (0..<min(5, rounds)).map { _ in try typeCheck([(right, nil)])[0] }
    report(
        "Type-check ten terms with arithmetic, joined by '\(name)', and the limit", times, times.map { _ in 200 },
        target: 1)

    let wrong: [(String, String?)] = mistakes.flatMap { term, word in
        [0, 5, 9].map { ((nineTerms[..<$0] + [term] + nineTerms[$0...]).joined(separator: separator), word) }
    }
    let slowest: [Double] = try (0..<min(5, rounds)).map { _ in try typeCheck(wrong).max() ?? .infinity }
    report("The slowest of \(wrong.count) with a mistake, and the limit", slowest, slowest.map { _ in 200 }, target: 1)
}

/// Gives the time for each condition. Those with a word must fail with an error that holds it, and the others pass.
private func typeCheck(_ conditions: [(text: String, word: String?)]) throws -> [Double] {
    // The first function pays for loading the modules' declarations, once for a whole file.
    let lines: [String] =
        [
            "import RuntimeSupport; import Sales; func first() { _ = Line.where { $0.quantity + 1 > 2 && $0.note == \"\" } }"
        ]
        + conditions.enumerated().map { "func query\($0)(limit: Int) { _ = Line.where { \($1.text) } }" }
    let output: [Substring] = try run(
        [
            "swiftc", "-typecheck", "-swift-version", "6", "-package-name", "benchmarks", "-diagnostic-style", "llvm",
            "-I", products.appending(path: "Modules").path,
            "-I", repository.appending(path: "Sources/SchemagenCSQLite").path,
            "-module-cache-path", products.appending(path: "ModuleCache").path,
            "-Xfrontend", "-debug-time-function-bodies", try write(lines.joined(separator: "\n"), to: "Queries.swift"),
        ], statuses: [0, 1]
    ).split(separator: "\n")
    return try conditions.enumerated().map { offset, condition in
        let own: [Substring] = output.filter { $0.contains("Queries.swift:\(offset + 2):") }
        let errors: [Substring] = own.filter { $0.contains("error:") }
        guard condition.word.map({ word in errors.contains { $0.contains(word) } }) ?? errors.isEmpty,
            let time = own.compactMap({ $0.firstMatch(of: /^([\d.]+)ms/).flatMap { Double($0.1) } }).max()
        else { throw Failure("\(condition.text) gave:\n\((own.isEmpty ? output : own).joined(separator: "\n"))") }
        return time
    }
}
