import Foundation

/// How many times each piece of work is timed.
let rounds: Int = ProcessInfo.processInfo.environment["ROUNDS"].flatMap(Int.init) ?? 11

/// Set ONLY to part of a name, to run those comparisons or loops alone.
func isSelected(_ name: String) -> Bool { ProcessInfo.processInfo.environment["ONLY"].map(name.contains) ?? true }

let scratch: URL = FileManager.default.temporaryDirectory.appending(path: "schemagen-benchmarks-\(getpid())")

let repository: URL = (0..<4).reduce(URL(filePath: #filePath)) { url, _ in url.deletingLastPathComponent() }

/// Where this program was built.
let products: URL = URL(filePath: CommandLine.arguments[0]).deletingLastPathComponent()

struct Failure: Error, CustomStringConvertible {
    let description: String

    init(_ description: String) { self.description = description }
}

/// In milliseconds.
func time(_ work: () throws -> Void) rethrows -> Double { try ContinuousClock().measure(work) / .milliseconds(1) }

/// The time that this process spends on a processor, in its own code and the kernel's, in milliseconds.
func processorTime(_ work: () throws -> Void) rethrows -> Double {
    func now() -> Double {
        var time = timespec()
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time)
        return Double(time.tv_sec) * 1e3 + Double(time.tv_nsec) / 1e6
    }
    let start: Double = now()
    try work()
    return now() - start
}

/// Takes the measurements in turn, round after round, and returns the samples of each.
func samples(rounds: Int = rounds, _ measurements: [() throws -> Double]) throws -> [[Double]] {
    let table: [[Double]] = try (0..<rounds).map { _ in try measurements.map { try $0() } }
    return measurements.indices.map { offset in table.map { $0[offset] } }
}

func median(_ samples: [Double]) -> Double { samples.sorted()[samples.count / 2] }

/// The ratio is the median of each round's own, so that a machine whose speed drifts slows both sides alike.
func report(_ name: String, _ ours: [Double], _ other: [Double], unit: String = "ms", target: Double?) {
    let ratio: Double = median(zip(ours, other).map(/))
    let verdict: String = target.map { "\($0)\(ratio <= $0 ? "" : " MISSED")" } ?? ""
    let figures: String = String(format: "%.1f \(unit) | %.1f \(unit) | %.2f", median(ours), median(other), ratio)
    print("| \(name) | \(figures) | \(verdict) |")
    fflush(nil)
}

/// Runs a program to its end, and returns what it wrote to its standard output and error.
@discardableResult
func run(_ arguments: [String], statuses: Set<Int32> = [0]) throws -> String {
    let (process, pipe): (Process, Pipe) = (Process(), Pipe())
    process.executableURL = URL(filePath: "/usr/bin/env")
    (process.arguments, process.standardOutput, process.standardError) = (arguments, pipe, pipe)
    let done: DispatchSemaphore = DispatchSemaphore(value: 0)
    // `waitUntilExit` polls, which would add to the time.
    process.terminationHandler = { _ in done.signal() }
    try process.run()
    let output: String = String(decoding: try pipe.fileHandleForReading.readToEnd() ?? Data(), as: UTF8.self)
    done.wait()
    guard statuses.contains(process.terminationStatus) else {
        throw Failure("\(arguments.joined(separator: " ")) failed:\n\(output)")
    }
    return output
}

/// A program's peak resident memory in MB, by GNU time.
func peakMemory(of arguments: [String]) throws -> Double {
    let output: String = try run(["time", "-f", "%M"] + arguments)
    guard let kilobytes = output.split(separator: "\n").last.flatMap({ Double($0) }) else { throw Failure(output) }
    return kilobytes / 1024
}

/// Writes a file in the scratch folder, and returns its path.
@discardableResult
func write(_ text: String, to name: String) throws -> String {
    let url: URL = scratch.appending(path: name)
    try FileManager.default.createDirectory(at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
    try Data(text.utf8).write(to: url)
    return url.path
}

/// A tool as SwiftPM built it for a plugin. Its file's name depends on the version of SwiftPM.
func pluginTool(_ name: String = "schemagen", in products: URL) throws -> String {
    let paths: [String] = [name + "-tool", name].map { products.appending(path: $0).path }
    guard let path = paths.first(where: FileManager.default.isExecutableFile) else { throw Failure("no \(paths[0])") }
    return path
}
