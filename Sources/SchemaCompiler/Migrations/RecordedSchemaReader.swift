import SchemaIR

/// Reads the schemas of one folder's files. Each file holds a whole schema, most of whose lines the file before had too,
/// so this takes those entities from the schema that it read last.
package final class RecordedSchemaReader {
    private let texts: RecordedTexts = RecordedTexts()
    private var last: Schema?

    package init() {}

    /// Reads the schemas before and after a step, or reports why it cannot. For one schema, give its key twice.
    func step(
        in file: YAMLMapping, keys: (from: String, to: String), at position: SourcePosition,
        rule: Rule = .migrationInvalid, log: DiagnosticLog
    ) -> (from: Schema, to: Schema)? {
        var key: String = keys.from
        do {
            let from: Schema = try whole(file[key]?.text ?? "")
            last = from
            if keys.to == key { return (from, from) }
            key = keys.to
            let to: Schema = try Schema(json: JSON(parsing: file[key]?.text ?? ""), over: from)
            last = to
            return (from, to)
        } catch {
            guard file[key] != nil || !file.hasStrayContent else { return nil }
            log.report(
                rule, "the schema recorded under '\(key)' is \(file[key] == nil ? "missing" : "damaged: \(error)")",
                at: file[key]?.position ?? position,
                fix: "restore it from version control; only schemagen's own commands should write it")
            return nil
        }
    }

    private func whole(_ text: String) throws(MalformedJSON) -> Schema {
        if let last, let (short, kept) = abbreviate(text, over: last),
            let schema = try? Schema(json: JSON(parsing: short), over: kept)
        {
            return schema
        }
        return try Schema(json: JSON(parsing: text))
    }

    /// Puts a bare name in place of each line that holds one of the base's entities, and gives what those names mean.
    /// Nil if the text has a bare name of its own, which is damage that must not be hidden.
    private func abbreviate(_ text: String, over base: Schema) -> (String, Schema)? {
        var known: [String: Entity] = [:]
        for entity in base.entities { known[texts.text(of: entity)] = entity }
        var kept: Schema = base
        kept.entities = []
        var short: String = ""
        for (line, isASCII) in lines(of: text) {
            if line.hasPrefix(" \"") { return nil }
            // After its entity a line has a comma, or the marks that end the schema.
            let ending: Int = line.hasSuffix(",") ? 1 : 2
            // Beyond ASCII, texts that Swift calls equal may differ in their bytes.
            if isASCII, line.hasPrefix(" {"), let entity = known[String(line.dropFirst().dropLast(ending))] {
                kept.entities.append(entity)
                short += JSON.string(entity.name).text + line.suffix(ending)
            } else {
                short += line
            }
            short += "\n"
        }
        return (short, kept)
    }

    /// A plain loop, which stays quick in the unoptimised tool that a debug build runs.
    private func lines(of text: String) -> [(text: String, isASCII: Bool)] {
        var copy: String = text
        return copy.withUTF8 { bytes in
            guard let base = bytes.baseAddress else { return [] }
            var lines: [(text: String, isASCII: Bool)] = []
            let count: Int = bytes.count
            var start: Int = 0
            while start < count {
                var (end, bits): (Int, UInt8) = (start, 0)
                while end < count, base[end] != 0x0A {
                    bits |= base[end]
                    end += 1
                }
                let line = UnsafeBufferPointer(start: base + start, count: end - start)
                lines.append((String(decoding: line, as: UTF8.self), bits < 0x80))
                start = end + 1
            }
            return lines
        }
    }
}
