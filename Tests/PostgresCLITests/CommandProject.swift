import PostgresTestSupport
import SchemaCLI
import SchemaPostgres
import SchemaPostgresCLI
import SchemaTestSupport
import Testing

/// A schema in a git repository, and a namespace on the test server, for `schemagen-postgres` to work on.
struct CommandProject {
    let git: GitProject
    let server: ScratchStore

    init(inOwnDatabase: Bool = false) throws {
        (git, server) = (try GitProject(), try ScratchStore(inOwnDatabase: inOwnDatabase))
    }

    var folder: TemporaryFolder { git.folder }

    /// With a password, which the test server does not ask for.
    var url: String { server.url.replacing("app@", with: "app:hunter2@") }

    func write(_ entities: String, header: String = "") throws {
        let body = entities.split(separator: "\n").map { "  " + $0 }.joined(separator: "\n")
        try folder.write("App.schema.yaml", "schema: App\n\(header)\nentities:\n\(body)\n")
    }

    /// Records the step since the last commit, with its decisions.
    func addMigration(_ decisions: String) throws {
        run("migration add step --schema @")
        try git.decide(decisions, in: "Migrations/App/0001-step.migration.yaml")
    }

    /// In the line, `@` is the folder, URL the server, NS the namespace, and STORE the server with `--namespace`.
    func words(_ line: String) -> [String] {
        line.split(separator: " ").flatMap { word -> [String] in
            switch word {
            case "URL": [url]
            case "NS": [server.namespace.name]
            case "STORE": [url, "--namespace", server.namespace.name]
            default: [word.hasPrefix("@") ? folder.url.path + word.dropFirst() : String(word)]
            }
        }
    }

    /// Gives all that it printed, which never holds the password, nor a value that starts with `private`.
    @discardableResult
    func run(_ line: String, status: Int32 = 0, sourceLocation: SourceLocation = #_sourceLocation) -> String {
        let result = CommandLineTool.capture(words(line), as: .postgres(PostgresCommands()))
        let text = result.output + result.errors
        #expect(result.status == status, "\(text)", sourceLocation: sourceLocation)
        #expect(!text.contains("hunter2") && !text.contains("private-"), sourceLocation: sourceLocation)
        return text
    }

    /// Runs statements in the namespace, which it makes if it is missing. Each ends with a semicolon and a line break.
    func execute(_ script: String) throws {
        let connection = try server.connect()
        try connection.rows("CREATE SCHEMA IF NOT EXISTS \(name: server.namespace.name)")
        for statement in script.split(separator: ";\n") { try connection.rows(ServerSQL(raw: String(statement))) }
    }

    /// The rows of a query of a SQLite file, each as its literals.
    func rows(_ query: String, in file: String) throws -> [String] {
        try Connection(path: folder.path(file), mode: .readWrite).rows(SQL(raw: query)).map {
            $0.map(\.shown).joined(separator: " ")
        }
    }
}
