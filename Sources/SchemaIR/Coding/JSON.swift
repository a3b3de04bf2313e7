/// A JSON value that keeps the digits of its numbers and the order of its members.
///
/// Foundation's types keep neither. Without them a migration could not rewrite one field of a stored struct and leave
/// the rest exact, and a fingerprint would depend on the platform.
package enum JSON: Hashable, Sendable {
    case null
    case bool(Bool)
    /// The number as it is written.
    case number(String)
    case string(String)
    case array([JSON])
    case object([Member])

    package struct Member: Hashable, Sendable {
        package var key: String
        package var value: JSON

        package init(_ key: String, _ value: JSON) {
            self.key = key
            self.value = value
        }
    }

    /// An object of the members that are not nil.
    package init(_ members: KeyValuePairs<String, JSON?>) {
        var present: [Member] = []
        // The plugin runs a debug build, where an iterator would cost a fifth of the whole run.
        var offset: Int = 0
        while offset < members.endIndex {
            let (key, value): (String, JSON?) = members[offset]
            if let value { present.append(Member(key, value)) }
            offset += 1
        }
        self = .object(present)
    }

    /// An object of lists of texts, in the order of their keys.
    package init(lists: [String: [String]]) { self = .object(lists.sorted(on: \.key).map { Member($0, .strings($1)) }) }

    package static func integer(_ value: some BinaryInteger) -> JSON { .number(String(value)) }
    package static func strings(_ values: [String]) -> JSON { .array(values.map(JSON.string)) }

    package subscript(key: String) -> JSON? { members?.first { $0.key == key }?.value }

    package var string: String? {
        if case .string(let text) = self { text } else { nil }
    }

    package var number: String? {
        if case .number(let digits) = self { digits } else { nil }
    }

    package var elements: [JSON]? {
        if case .array(let elements) = self { elements } else { nil }
    }

    package var members: [Member]? {
        if case .object(let members) = self { members } else { nil }
    }
}

extension JSON {
    /// The value on one line, with no spaces.
    package var text: String {
        var output: String = ""
        write(to: &output, indent: nil)
        return output
    }

    /// The value over several lines, indented by two spaces.
    package var prettyText: String {
        var output: String = ""
        write(to: &output, indent: "\n")
        return output
    }

    private func write(to output: inout String, indent: String?) {
        let inner: String? = indent.map { $0 + "  " }
        switch self {
        case .null: output += "null"
        case .bool(let value): output += value ? "true" : "false"
        case .number(let digits): output += digits
        case .string(let text): JSON.quote(text, into: &output)
        case .array(let elements):
            var separator: String = ""
            output += "["
            for element in elements {
                output += separator
                if let inner { output += inner }
                element.write(to: &output, indent: inner)
                separator = ","
            }
            if let indent, !elements.isEmpty { output += indent }
            output += "]"
        case .object(let members):
            var separator: String = ""
            output += "{"
            for member in members {
                output += separator
                if let inner { output += inner }
                JSON.quote(member.key, into: &output)
                output += inner == nil ? ":" : ": "
                member.value.write(to: &output, indent: inner)
                separator = ","
            }
            if let indent, !members.isEmpty { output += indent }
            output += "}"
        }
    }

    private static func quote(_ text: String, into output: inout String) {
        output += "\""
        if text.containsByte(where: { $0 < 0x20 || $0 == 0x22 || $0 == 0x5C }) {
            for scalar in text.unicodeScalars {
                switch scalar {
                case "\"": output += "\\\""
                case "\\": output += "\\\\"
                case "\n": output += "\\n"
                case "\0"..<" ": output += (scalar.value < 16 ? "\\u000" : "\\u00") + String(scalar.value, radix: 16)
                default: output.unicodeScalars.append(scalar)
                }
            }
        } else {
            output += text
        }
        output += "\""
    }
}

extension String {
    /// Searches the UTF-8 bytes with a plain loop, which stays quick in the unoptimised tool that a debug build runs.
    package func containsByte(where matches: (UInt8) -> Bool) -> Bool {
        var text: String = self
        return text.withUTF8 { bytes in
            guard let base = bytes.baseAddress else { return false }
            let count: Int = bytes.count
            var offset: Int = 0
            while offset < count {
                if matches(base[offset]) { return true }
                offset += 1
            }
            return false
        }
    }
}
