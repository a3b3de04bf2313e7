import Foundation
import SchemaCompiler

/// A file, a symbolic link or a submodule in one of git's trees.
struct GitTreeItem {
    enum Kind { case file, link, submodule }

    let kind: Kind
    let object: String
    let path: String
}

/// Runs git in a folder.
struct GitCommand {
    let folder: String
    /// What a failure says could not be read.
    let subject: String
    /// Whether paths are taken as they are, and not as patterns.
    var isLiteral: Bool = true
    /// An index to use in place of the repository's own.
    var index: String?

    func run(_ arguments: [String], input: URL? = nil) throws(FileError) -> [UInt8] {
        let (status, output, complaint): (Int32, [UInt8], String) = try attempt(arguments, input: input)
        guard status == 0 else { throw FileError("cannot read \(subject): \(complaint)") }
        return output
    }

    func lines(_ arguments: [String]) throws(FileError) -> [String] { GitCommand.lines(in: try run(arguments)) }

    /// The top of the folder's repository, with no link in its path.
    func top() throws(FileError) -> String {
        SchemaFiles.resolved(try lines(["rev-parse", "--show-toplevel"]).first ?? folder)
    }

    /// The first line of the answer, for a command that exits with 1 to say that there is none.
    func answer(_ arguments: [String]) throws(FileError) -> String? {
        let (status, output, complaint): (Int32, [UInt8], String) = try attempt(arguments, input: nil)
        guard status <= 1 else { throw FileError("cannot read \(subject): \(complaint)") }
        return status == 0 ? GitCommand.lines(in: output).first : nil
    }

    /// What a tree has at a path, to any depth. The paths start from the folder.
    func items(of tree: String, at path: String = "./") throws(FileError) -> [GitTreeItem] {
        try run(["ls-tree", "-r", "-z", "--end-of-options", tree, path]).split(separator: 0).compactMap { line in
            let fields: [String] = line.split(maxSplits: 3) { $0 == 0x20 || $0 == 0x09 }.map {
                String(decoding: $0, as: UTF8.self)
            }
            guard fields.count == 4 else { return nil }
            let kind: GitTreeItem.Kind = fields[1] != "blob" ? .submodule : fields[0] == "120000" ? .link : .file
            return GitTreeItem(kind: kind, object: fields[2], path: fields[3])
        }
    }

    private static func lines(in bytes: [UInt8]) -> [String] {
        bytes.split { $0 == 0x0A || $0 == 0 }.map { String(decoding: $0, as: UTF8.self) }
    }

    private func attempt(_ arguments: [String], input: URL?) throws(FileError) -> (Int32, [UInt8], String) {
        let (process, output, errors): (Process, Pipe, Pipe) = (Process(), Pipe(), Pipe())
        let ended = DispatchSemaphore(value: 0)
        process.executableURL = URL(filePath: "/usr/bin/env")
        process.arguments = ["git"] + (isLiteral ? ["--literal-pathspecs"] : []) + ["-C", folder] + arguments
        process.environment = environment
        (process.standardOutput, process.standardError) = (output, errors)
        // `waitUntilExit` polls, which would cost each call more than git takes.
        process.terminationHandler = { _ in ended.signal() }
        let bytes: Data?
        let complaint: Data?
        do {
            if let input { process.standardInput = try FileHandle(forReadingFrom: input) }
            try process.run()
            // What git says of a failure is short, so it cannot fill its pipe while the output is being read.
            bytes = try output.fileHandleForReading.readToEnd()
            complaint = try errors.fileHandleForReading.readToEnd()
        } catch {
            throw FileError("cannot run", "git", because: error)
        }
        ended.wait()
        let line = String(decoding: complaint?.prefix { $0 != 0x0A } ?? Data(), as: UTF8.self)
        return (process.terminationStatus, Array(bytes ?? Data()), line)
    }

    /// A hook may be given GIT_DIR alone. Git would then take each folder that it is run in for the top of the working
    /// tree, so it is left to find the repository itself. With GIT_WORK_TREE the two are meant, from the current folder.
    private var environment: [String: String] {
        var variables: [String: String] = ProcessInfo.processInfo.environment
        let isMeant: Bool = variables["GIT_WORK_TREE"] != nil
        for name in ["GIT_DIR", "GIT_WORK_TREE"] {
            variables[name] = isMeant ? variables[name].map { URL(filePath: $0).path } : nil
        }
        if let index { variables["GIT_INDEX_FILE"] = index }
        return variables
    }
}
