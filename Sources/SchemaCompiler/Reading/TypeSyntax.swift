import SchemaIR

/// A type as it is written, before its name is looked up: `[String: [Int?]]` is `Int` inside three wrappers.
struct TypeSyntax {
    enum Wrapper {
        case optional, array, dictionary
    }

    private(set) var name: String
    /// From the outside in.
    private(set) var wrappers: [Wrapper] = []
    /// The scalar that has the name in it.
    let node: YAMLNode

    /// Unquoted, YAML reads `[Int]` as a list and `[String: Int]` as a list that holds a mapping. Both forms are taken.
    init?(_ node: YAMLNode, log: DiagnosticLog) {
        var inner: YAMLNode = node
        var opening: String = ""
        var closing: String = ""
        while inner.kind == .list, inner.elements.count == 1 {
            inner = inner.elements[0]
            opening += "["
            closing += "]"
            if inner.entries.count == 1 {
                opening += inner.entries[0].name + ":"
                inner = inner.entries[0].value
            }
        }
        guard inner.kind != .invalid else { return nil }
        name = opening + inner.text + closing
        self.node = inner
        let problem: (message: String, fix: String)? =
            inner.kind == .scalar && !inner.isEmpty
            ? unwrap() : ("expected a type, but found \(inner.summary)", TypeSyntax.forms)
        if let problem {
            log.report(.invalidType, problem.message, at: node.position, fix: problem.fix)
            return nil
        }
    }

    private static let forms: String = "write a type as Name, Name?, [Name] or [String: Name]"

    private mutating func unwrap() -> (message: String, fix: String)? {
        guard name.containsByte(where: { $0 == 0x3F || $0 == 0x5B || $0 == 0x5D || $0 == 0x20 }) else { return nil }
        let written: String = name.quotedForMessage
        var rest: Substring = TypeSyntax.trimmed(name[...])
        var depth: Int = 0
        while true {
            if rest.last == "?" {
                if wrappers.last == .optional { return ("\(written) is optional twice", "remove one '?'") }
                wrappers.append(.optional)
                rest = rest.dropLast()
            } else if rest.first == "[", rest.last == "]" {
                depth += 1
                guard depth <= Limits.typeNesting else {
                    return (
                        "\(written) nests more than \(Limits.typeNesting) collections", "put the inner ones in a struct"
                    )
                }
                rest = rest.dropFirst().dropLast()
                let mark: Substring.Index? = rest.firstIndex { $0 == ":" || $0 == "[" }
                if let mark, rest[mark] == ":" {
                    guard TypeSyntax.trimmed(rest[..<mark]) == "String" else {
                        return (
                            "the keys of \(written) are not String",
                            "write [String: Value]: a dictionary is stored as JSON"
                        )
                    }
                    rest = rest[mark...].dropFirst()
                    wrappers.append(.dictionary)
                } else {
                    wrappers.append(.array)
                }
            } else {
                name = String(rest)
                let isName: Bool = !name.isEmpty && !name.contains { "[]?:".contains($0) }
                return isName ? nil : ("\(written) is not a type", TypeSyntax.forms)
            }
            rest = TypeSyntax.trimmed(rest)
        }
    }

    private static func trimmed(_ text: Substring) -> Substring {
        var rest: Substring = text
        while rest.first == " " { rest.removeFirst() }
        while rest.last == " " { rest.removeLast() }
        return rest
    }

    func wrapping(_ leaf: ValueType) -> ValueType {
        if wrappers.isEmpty { return leaf }
        return wrappers.reversed().reduce(leaf) { inner, wrapper in
            switch wrapper {
            case .optional: .optional(inner)
            case .array: .array(inner)
            case .dictionary: .dictionary(inner)
            }
        }
    }
}
