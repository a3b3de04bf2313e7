import SchemaCompiler
import SchemaIR
import SchemaStore
import SchemaTools

extension Option {
    static let rows: Option = Option(name: "--rows", value: "N", help: "How many rows each entity gets (default: 20)")
    static let seed: Option = Option(name: "--seed", value: "N", help: "Another seed gives other rows (default: 1)")
}

extension Arguments {
    /// The rows are made in memory, so there is a limit.
    func rows() throws(UsageError) -> Int? {
        let rows: Int? = try integer("--rows")
        guard rows ?? 0 <= 1_000_000 else { throw UsageError("--rows takes at most 1000000") }
        return rows
    }
}

extension Command {
    static let sample: Command = Command(
        name: "sample", operands: ["[SCHEMA]"], summary: "Create a store of valid, linked, generated rows",
        details: "The rows include nils and edge values. A file that exists is never replaced.",
        options: [
            Option(name: "--output", short: "-o", value: "STORE", isRequired: true, help: "The store to create"), .rows,
            .seed, .namespace,
        ], serverRoles: ["--output"]
    ) { arguments, console in
        var place: String = try arguments.required("--output")
        let rows: Int = try arguments.rows() ?? 20
        let history: SchemaHistory = try Compilation.load(schema: arguments.operands.first).onlyHistory()
        let sampler: Sampler = Sampler(history, rows: rows, seed: try arguments.integer("--seed") ?? 1)
        var counts: [String: Int] = [:]
        var leftOut: Int = 0
        do {
            if let server = arguments.servers[place] {
                place = try server.createStore(console: console) { connection in
                    counts = try sampler.fill(connection)
                    try server.support.makeStorable(connection)
                    let kept: [String: Int] = try RowCounts.counts(in: connection, layout: StoreLayout(history.schema))
                    leftOut = counts.values.reduce(0, +) - kept.values.reduce(0, +)
                }
            } else {
                counts = try NewStoreFile.output(place).writeTidily(sampler.fill)
            }
        } catch let error as SampleError {
            throw Refusal(error.description.printable)
        }
        console.print("Wrote \(place), with \(counted(counts.values.reduce(0, +) - leftOut, "object")).")
        if leftOut > 0 {
            console.print("Left out \(counted(leftOut, "object")), for values that PostgreSQL cannot hold.")
        }
        for (entity, count) in counts.sorted(by: { $0.key < $1.key }) where count != rows {
            console.print("\(entity) has \(counted(count, "row")), which the counts of its relationships need.")
        }
        for attribute in sampler.placeholders {
            console.print("\(attribute) holds {} in place of an external type, which the app may be unable to decode.")
        }
        return .success
    }
}
