import SchemaCompiler
import SchemaImport
import SchemaStore

extension Command {
    static let importSource: Command = Command(
        name: "import", operands: ["SOURCE"],
        summary: "Write a schema for SwiftData, Core Data or a database, and copy the rows",
        details: """
            SOURCE is a folder of Swift with @Model classes, a Core Data model, a Core Data or SwiftData store, or any
            SQLite database, and is only read. Whatever is left out or changed gets a warning and a comment in the schema.
            If anything fails, nothing is written. With --rows and no -o, SOURCE is a schema that you already have.
            """,
        options: [
            Option(name: "--output", short: "-o", value: "FILE", help: "The schema file to write"),
            Option(name: "--name", value: "NAME", help: "The schema's name (default: the source's)"),
            Option(name: "--extensions", value: "DIR", help: "Write the rest of each Swift type here, as an extension"),
            Option(name: "--store", value: "STORE", help: "Copy the rows into this new store"),
            Option(name: "--rows", value: "OLD", help: "Take the rows from this Core Data or SwiftData store"),
            Option(name: "--model", value: "MODEL", help: "The Core Data model of an OLD that keeps none of itself"),
            Option(
                name: "--discard", value: "PATH", isRepeatable: true,
                help: "An entity or property of OLD that may be left behind"),
            Option(
                name: "--dates", value: "[TABLE.COLUMN=]UNIT", isRepeatable: true,
                help: "What a database's dates count: " + Spelling.list(DateUnits.Unit.allCases.map(\.rawValue))),
            Option(name: "--force", help: "Replace a FILE, or files in DIR, that exist. A STORE is never replaced"),
            Option(
                name: Option.namespace.name, value: "NAME",
                help: "The PostgreSQL schema of SOURCE (default: public), or else of STORE"), .toNamespace,
        ], serverRoles: ["SOURCE", "--store"]
    ) { arguments, console in
        do {
            try ImportJob(arguments).run(console: console)
        } catch let error as ImportError {
            throw Refusal(error.description.printable)
        } catch let error as StoreError where error.isFaultOfInput {
            throw Refusal(error.description.printable)
        } catch let rows as UnconvertibleRows {
            for problem in rows.problems { console.printError("\(arguments.operands[0]): error: \(problem)".printable) }
            let unshown: Int = rows.count - rows.problems.count
            throw Refusal(
                (unshown > 0
                    ? "there \(unshown == 1 ? "is 1 more such problem" : "are \(unshown) more such problems"), and "
                    : "")
                    + "nothing was written. Correct or delete those rows in a copy of the database, and import that")
        }
        return .success
    }
}

extension StoreError {
    fileprivate var isFaultOfInput: Bool {
        [.importRefused, .corruptStore, .notAStore, .migrationRefused, .storeIsTooOld, .sqlite].contains(kind)
    }
}
