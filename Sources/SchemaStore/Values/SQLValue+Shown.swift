extension SQLValue {
    /// The value for a message, cut short if it is long.
    package var shown: String {
        if case .real(let number) = self { return String(number) }
        let text: String = literal ?? "text with a NUL"
        return text.count > 80 ? text.prefix(77) + "..." : text
    }
}
