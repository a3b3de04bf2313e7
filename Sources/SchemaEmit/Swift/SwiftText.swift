import SchemaIR

/// Escapes names and text for Swift source.
enum SwiftText {
    private static let keywords: Set<String> = [
        "as", "associatedtype", "async", "await", "borrowing", "break", "case", "catch", "class", "consuming",
        "continue",
        "default", "defer", "deinit", "do", "each", "else", "enum", "extension", "fallthrough", "false", "fileprivate",
        "for",
        "func", "guard", "if", "import", "in", "inout", "internal", "is", "isolated", "let", "nil", "nonisolated",
        "operator", "precedencegroup", "private", "protocol", "public", "repeat", "rethrows", "return", "sending",
        "some",
        "any", "static", "struct", "subscript", "super", "switch", "throw", "throws", "true", "try", "typealias",
        "unsafe",
        "var", "where", "while", "copy", "consume", "discard", "then", "yield",
    ]

    static func name(_ name: String) -> String { keywords.contains(name) ? "`\(name)`" : name }

    /// A label in a call, where needless backticks are a warning.
    static func label(_ name: String) -> String { name == "inout" ? "`inout`" : name }

    /// Control characters, and those that would make the source read differently from how it compiles.
    static func isUnprintable(_ scalar: Unicode.Scalar) -> Bool {
        switch scalar.value {
        case 0..<0x20, 0x7F...0x9F, 0x2028...0x202E, 0x2066...0x2069, 0xFEFF: true
        default: false
        }
    }

    static func literal(_ text: String) -> String {
        var result: String = "\""
        for scalar in text.unicodeScalars {
            switch scalar {
            case "\"", "\\": result += "\\\(scalar)"
            case "\n": result += "\\n"
            case _ where isUnprintable(scalar): result += "\\u{\(String(scalar.value, radix: 16))}"
            default: result.unicodeScalars.append(scalar)
            }
        }
        return result + "\""
    }

    /// A literal for JSON, which reads better without its quotes escaped.
    static func rawLiteral(_ json: String) -> String {
        json.containsByte { $0 == 0x23 || $0 >= 0x7F } ? literal(json) : "#\"\(json)\"#"
    }
}
