/// Writes text so that YAML reads it back unchanged.
package enum YAMLText {
    /// Words that this reader, or an editor's, takes for something other than text.
    private static let special: Set<String> = ["null", "nil", "true", "false", "yes", "no", "on", "off"]

    /// A key or a value, in quotes unless it is safe without them both inside brackets and outside.
    package static func scalar(_ text: String) -> String { isPlain(text, allowing: " _-./") ? text : quoted(text) }

    /// A value that has the rest of its line to itself, where more punctuation is safe.
    package static func lineScalar(_ text: String) -> String {
        isPlain(text, allowing: " _-./,;()'?!=<>+*|%") ? text : quoted(text)
    }

    /// The id of a change. Its colon and brackets need no quotes.
    package static func identifier(_ id: String) -> String {
        let rest: String = id.split(separator: ":", maxSplits: 1).joined(separator: "x")
        return isPlain(rest, allowing: " _-./(+)") && id.drop(while: { $0 != ":" }).dropFirst().first != " "
            && !id.hasSuffix(":") ? id : quoted(id)
    }

    package static func quoted(_ text: String) -> String {
        var output: String = "\""
        for scalar in text.unicodeScalars {
            switch scalar {
            case "\"", "\\": output += "\\\(scalar)"
            case "\n": output += "\\n"
            case "\t": output += "\\t"
            case _ where !isPrintable(scalar):
                let digits: String = String(scalar.value, radix: 16, uppercase: true)
                output += "\\u" + String(repeating: "0", count: 4 - digits.count) + digits
            default: output.unicodeScalars.append(scalar)
            }
        }
        return output + "\""
    }

    /// A list on one line, of values that are YAML already.
    package static func list(_ values: [String]) -> String { "[\(values.joined(separator: ", "))]" }

    /// A mapping on one line, of values that are YAML already.
    package static func mapping(_ entries: [(key: String, value: String)]) -> String {
        entries.isEmpty ? "{}" : "{ \(entries.map { "\(scalar($0.key)): \($0.value)" }.joined(separator: ", ")) }"
    }

    /// One comment line for each line of the text.
    package static func comment(_ text: String) -> [String] {
        text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).map { line in
            let shown: String = line.unicodeScalars.map { isPrintable($0) ? String($0) : $0.escaped(asASCII: true) }
                .joined()
            return line.isEmpty ? "#" : "# " + shown
        }
    }

    private static func isPrintable(_ scalar: Unicode.Scalar) -> Bool {
        !scalar.isControl && scalar != "\u{FEFF}" && scalar.value != 0xFFFE && scalar.value != 0xFFFF
    }

    private static func isPlain(_ text: String, allowing punctuation: String) -> Bool {
        let scalars: String.UnicodeScalarView = text.unicodeScalars
        guard scalars.first?.properties.isAlphabetic == true, scalars.last != " " else { return false }
        return !special.contains(text.lowercased())
            && scalars.allSatisfy {
                $0.properties.isAlphabetic || ("0"..."9").contains($0) || punctuation.unicodeScalars.contains($0)
            }
    }
}
