import Foundation
import SchemaCLI
import SchemaPostgresCLI
import SchemaTestSupport
import Testing

/// These need no server. The one address that is tried is a socket in an empty folder.
struct ServerArgumentTests {
    private func run(_ words: [String], as program: Program = .postgres(PostgresCommands())) -> (
        status: Int32, text: String
    ) {
        let result = CommandLineTool.capture(words, as: program)
        return (result.status, result.output + result.errors)
    }

    @Test(arguments: [
        "URL", "help URL", "migration URL", "status", "status a URL", "status --schema URL a", "status URL --shema a",
        "status --URL",
        "check URL", "check --agianst URL", "check --agianst=URL", "check --against:URL", "check --againstURL",
        "check --format=URL",
        "check --against git:URL", "diff a b URL", "diff -- a b URL", "explain a URL", "import a --rows URL",
        "import a -o URL",
        "migration add URL", "sample -o a --rows URL", "status a --namespace URL", "status env:URL", "status jdbc:URL",
        "status URL", "copy URL a", "import URL -o a.schema.yaml", "migration verify --postgres URL",
    ])
    func noMistakePrintsAPassword(line: String) throws {
        let folder = try TemporaryFolder()
        let host = "host=" + folder.url.path
        let spellings = [
            "postgres://ann:hunter2@/shop?\(host)", "postgresql:///shop?\(host)&password=hunter2",
            "postgres://ann:x@hunter2@/shop?\(host)", "postgres://ann:x/hunter2@/shop?\(host)",
            "postgres://ann:hunter2/shop?\(host)",
            "postgres://ann:hunter2%zz@/shop?\(host)", "postgress://ann:hunter2@/shop", "postgres:/ann:hunter2@/shop",
            "\(host) password = hunter2",
        ]
        // After `git:`, a text with no `://` is an ordinary revision and path.
        for spelling in spellings where !(line.contains("git:") && spelling.hasPrefix("postgres:/a")) {
            for program in [Program.plain, .postgres(PostgresCommands())] {
                let result = run(
                    line.split(separator: " ").map { $0.replacing("URL", with: spelling) }.map(String.init), as: program
                )
                #expect(result.status == 2 && !result.text.contains("hunter2"), "\(spelling): \(result.text)")
            }
        }
    }

    @Test(arguments: ["status postgres://db/shop", "diff env:DATABASE a", "import postgresql:///shop -o a", "copy a b"])
    func plainSchemagenNamesTheOtherProgram(line: String) {
        let result = run(line.split(separator: " ").map(String.init), as: .plain)
        #expect(
            result.status == 2 && result.text.hasPrefix("schemagen: error: ")
                && result.text.contains("needs schemagen-postgres"))
    }

    @Test func helpAndErrorsNameTheProgramThatWasRun() {
        #expect(
            run(["--help"]).text.contains("usage: schemagen-postgres COMMAND")
                && run(["--help"]).text.contains("\n  copy "))
        #expect(run(["help", "status"]).text.hasPrefix("usage: schemagen-postgres status STORE"))
        let text = run(["status"]).text
        #expect(text.hasPrefix("schemagen-postgres: error: missing STORE\nusage: schemagen-postgres status"))
        #expect(text.hasSuffix("See 'schemagen-postgres status --help'.\n"))
    }

    @Test(arguments: [
        ("status env:SCHEMAGEN_UNSET", "variable SCHEMAGEN_UNSET is not set"),
        ("status a --namespace b", "is for a server"),
        ("copy a b --to-namespace c", "is for a new store on a server"),
        ("migration verify --postgres a", "takes a postgres://"),
        ("ir postgres://ann:pw@db/shop", "SCHEMA cannot be postgres://ann@db/shop"),
    ])
    func badUsageIsExplained(line: String, message: String) {
        let result = run(line.split(separator: " ").map(String.init))
        #expect(result.status == 2 && result.text.contains(message), "\(result.text)")
    }

    @Test func onlyOneOfTheProgramsLinksLibpq() throws {
        func linksLibpq(_ name: String) throws -> Bool {
            try Data(contentsOf: Products.folder.appending(path: name), options: .alwaysMapped).range(
                of: Data("PQconnectdbParams".utf8)) != nil
        }
        #expect(try linksLibpq("schemagen-postgres") && !linksLibpq("schemagen"))
    }
}
