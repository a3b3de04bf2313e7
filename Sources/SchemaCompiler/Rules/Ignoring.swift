import SchemaIR

// `ignoring: [case, accents]`, which makes an attribute's text equal to more than itself.
extension SchemaDraft {
    func readIgnoring(of attribute: AttributeDraft) {
        guard let entry = attribute.keys.entry("ignoring") else { return }
        let removal: Remedy = attribute.removing("ignoring")
        if let type = attribute.type, type.scalar != .string {
            log.report(
                .invalidIgnoring, "'ignoring' applies to a String, but '\(attribute.path)' is \(type.spelling)",
                at: entry.position, fix: "remove 'ignoring'", remedies: [removal])
        } else if attribute.isTransient {
            log.report(
                .invalidIgnoring, "transient '\(attribute.path)' is in no query, so 'ignoring' would do nothing",
                at: entry.position, fix: "remove 'ignoring', or 'transient'",
                remedies: [removal, attribute.removing("transient")])
        } else if entry.value.items.isEmpty {
            log.report(
                .invalidIgnoring, "'ignoring' names nothing to ignore", at: entry.position,
                fix: "write 'ignoring: [case, accents]', or remove it", remedies: [removal])
        } else {
            let words: [String] = entry.value.items.compactMap(difference)
            if !words.isEmpty { attribute.ignoring = TextFolding(words: words) }
        }
    }

    private func difference(_ node: YAMLNode) -> String? {
        if node.kind == .scalar, Vocabulary.differences.contains(node.text) { return node.text }
        let meant: String? =
            node.text.lowercased().contains("diacritic")
            ? "accents" : log.nearest(to: node.text, among: Vocabulary.differences)
        log.report(
            .invalidIgnoring, "'ignoring' takes case and accents, not \(node.summary)", at: node.position,
            fix: meant.map { "did you mean '\($0)'?" } ?? "write 'ignoring: case', or 'ignoring: [case, accents]'")
        return nil
    }
}
