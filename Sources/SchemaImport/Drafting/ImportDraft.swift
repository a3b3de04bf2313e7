import SchemaCompiler
import SchemaIR
import SchemaWriting

typealias Place = YAMLAnnotations.Place

/// Something in the source that the schema lacks, or has in another form.
package struct ImportNote: Hashable, Sendable {
    package enum Kind: String, Sendable {
        case dropped = "import-dropped"
        case changed = "import-changed"
    }

    package let kind: Kind
    /// The declaration that the comment stands above, or nil for the top of the file.
    package let place: YAMLAnnotations.Place?
    package let message: String

    var comment: String { (kind == .dropped ? "Not imported: " : "Changed: ") + message }
}

/// The result of an import. Its text has passed the compiler.
package struct ImportedSchema {
    package let schema: Schema
    package let text: String
    /// One line for each note, at its place in the text.
    package let warnings: [String]
    /// How many warnings `check` has about the design itself.
    package let findingCount: Int
}

/// A schema as it is being put together, with what there is to say about it.
struct ImportDraft {
    var schema: Schema
    private var notes: [ImportNote] = []

    init(name: String) { schema = Schema(name: name) }

    mutating func dropped(_ message: String, at place: Place? = nil) {
        notes.append(ImportNote(kind: .dropped, place: place, message: message))
    }

    mutating func changed(_ message: String, at place: Place? = nil) {
        notes.append(ImportNote(kind: .changed, place: place, message: message))
    }

    /// Writes the YAML and compiles it, so that nothing is handed out that `check` would refuse.
    func finished(as path: String) throws(ImportError) -> ImportedSchema {
        var draft: ImportDraft = self
        draft.breakRequiredCycles()
        draft.protectRequiredToOnes()
        var annotations: YAMLAnnotations = YAMLAnnotations()
        for note in draft.notes {
            let lines: [String] = wrapped(note.comment.printable)
            if let place = note.place {
                annotations.comments[place, default: []] += lines
            } else {
                annotations.header += lines
            }
        }
        let text: String = draft.schema.yaml(annotations)
        let compilation: Compilation = Compiler.compile([SourceFile(path: path, text: text)])
        guard let schema = compilation.schemas.first, let map = compilation.sourceMaps[schema.name] else {
            let reasons: [String] = compilation.diagnostics.filter(\.isError).map(\.message)
            let rest: [String] = reasons.count > 3 ? ["and \(reasons.count - 3) more"] : []
            throw ImportError(
                "the source cannot be written as a schema: " + (reasons.prefix(3) + rest).joined(separator: "; "))
        }
        let placed: [(position: SourcePosition, note: ImportNote)] = draft.notes.map { note in
            (note.place.flatMap { map.position(of: $0.type, member: $0.member) } ?? map.schema, note)
        }
        let warnings: [String] = placed.sorted { $0.position < $1.position }.map { position, note in
            let subject: String = note.place.map { $0.type + ($0.member.map { "." + $0 } ?? "") + ": " } ?? ""
            let verb: String = note.kind == .dropped ? "not imported: " : ""
            return "\(position): warning: \(subject)\(verb)\(note.message) [\(note.kind.rawValue)]".printable
        }
        return ImportedSchema(
            schema: schema, text: text, warnings: warnings, findingCount: compilation.diagnostics.count)
    }

    private func wrapped(_ text: String) -> [String] {
        text.split(separator: " ").reduce(into: []) { lines, word in
            if let last = lines.last, last.count + word.count < 110 {
                lines[lines.count - 1] += " " + word
            } else {
                lines.append((lines.isEmpty ? "" : "  ") + word)
            }
        }
    }
}
