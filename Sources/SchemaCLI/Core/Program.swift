/// One of the two programs that share this command line.
package struct Program: Sendable {
    package static let plain: Program = Program(name: "schemagen", postgres: nil)
    /// The program that has PostgreSQL's client library.
    static let postgresName: String = "schemagen-postgres"

    let name: String
    /// Nil in the program that works on files alone.
    let postgres: (any ServerSupport)?

    package static func postgres(_ support: any ServerSupport) -> Program {
        Program(name: postgresName, postgres: support)
    }

    /// - Throws: An error that names the other program, and begins with `subject`.
    func requirePostgres(for subject: String) throws(UsageError) -> any ServerSupport {
        guard let postgres else {
            throw UsageError("\(subject) needs \(Program.postgresName); run that with the same arguments")
        }
        return postgres
    }
}
