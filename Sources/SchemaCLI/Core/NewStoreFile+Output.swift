import SchemaGeneration
import SchemaStore

extension NewStoreFile {
    /// A store that a command is to write. It is refused at once if something is in its way.
    static func output(_ path: String) throws(Refusal) -> NewStoreFile {
        let file = NewStoreFile(at: path)
        if let obstacle = file.obstacle { throw Refusal(obstacle) }
        return file
    }

    /// The same as `write`, but even an interruption leaves nothing behind.
    func writeTidily<Result>(_ fill: (Connection) throws -> Result) throws -> Result {
        try Interruption.removing(draftFiles) { try write(fill) }
    }
}
