/// Builds nodes from events without recursion. It shares what an alias repeats, but counts it against the limits.
final class YAMLTreeBuilder {
    /// A list or a mapping whose end has not come yet.
    private final class Frame {
        let kind: YAMLNode.Kind
        let position: SourcePosition
        let anchor: String?
        let valuesBefore: Int
        /// A mapping's keys and values take turns.
        var children: [YAMLNode] = []
        var height: Int = 1

        init(kind: YAMLNode.Kind, position: SourcePosition, anchor: String?, valuesBefore: Int) {
            self.kind = kind
            self.position = position
            self.anchor = anchor
            self.valuesBefore = valuesBefore
        }
    }

    private(set) var root: YAMLNode?
    private(set) var hasFailed: Bool = false
    private let log: DiagnosticLog
    private var current: Frame?
    private var enclosing: [Frame] = []
    private var anchors: [String: (node: YAMLNode, values: Int, height: Int)] = [:]
    private var values: Int = 0

    init(log: DiagnosticLog) { self.log = log }

    func addScalar(
        _ text: String, isPlain: Bool, at position: SourcePosition, end: SourcePosition, anchor: String?, tag: String?
    ) {
        if let tag { report(tag: tag, at: position) }
        let node: YAMLNode = YAMLNode(
            tag == nil ? .scalar : .invalid, at: position, end: end, text: text, isPlain: isPlain && tag == nil,
            anchor: anchor.map(YAMLAnchor.init))
        let weight: Int = 1 + text.utf8.count / 32
        if let anchor { anchors[anchor] = (node, weight, 0) }
        count(weight, at: position)
        attach(node, height: 0)
    }

    func addAlias(_ name: String, at position: SourcePosition) {
        guard let anchored = anchors[name] else {
            log.report(
                .yamlSyntax, "no anchor named \(name.quotedForMessage) is complete before this alias", at: position,
                fix: log.suggestion(
                    for: name, among: Array(anchors.keys),
                    otherwise: "define '&\(name)' above, or quote text that starts with '*'"))
            return attach(YAMLNode(.invalid, at: position), height: 0)
        }
        anchored.node.anchor?.isAliased = true
        checkNesting(adding: anchored.height, at: position)
        count(anchored.values, at: position)
        attach(anchored.node, height: anchored.height)
    }

    func open(_ kind: YAMLNode.Kind, at position: SourcePosition, anchor: String?, tag: String?) {
        if let tag { report(tag: tag, at: position) }
        checkNesting(adding: 1, at: position)
        if let current { enclosing.append(current) }
        current = Frame(kind: kind, position: position, anchor: anchor, valuesBefore: values)
        count(1, at: position)
    }

    func close(at end: SourcePosition) {
        guard let frame = current else { return }
        current = enclosing.popLast()
        let node: YAMLNode =
            frame.kind == .list
            ? YAMLNode(.list, at: frame.position, end: end, elements: frame.children)
            : YAMLNode(.mapping, at: frame.position, end: end, entries: entries(pairing: frame.children))
        if let anchor = frame.anchor { anchors[anchor] = (node, values - frame.valuesBefore, frame.height) }
        attach(node, height: frame.height)
    }

    private func attach(_ node: YAMLNode, height: Int) {
        if let current {
            current.children.append(node)
            if height >= current.height { current.height = height + 1 }
        } else if root?.isEmpty ?? true {
            root = node
        } else if !node.isEmpty {
            fail(
                .yamlSyntax, "a file holds one YAML document", at: node.position, fix: "move this to a file of its own")
        }
    }

    private func entries(pairing children: [YAMLNode]) -> [YAMLEntry] {
        var entries: [YAMLEntry] = []
        var merges: [(index: Int, source: YAMLNode)] = []
        var seen: [String: Int] = [:]
        var offset: Int = 0
        while offset + 1 < children.count {
            let key: YAMLNode = children[offset]
            let value: YAMLNode = children[offset + 1]
            if key.kind != .scalar {
                _ = key.text(for: "a key", log: log)
            } else if key.isPlain, key.text == "<<" {
                merges.append((entries.count, value))
            } else if let first = seen[key.text] {
                log.report(
                    .duplicateKey, "\(key.summary) is written twice", at: key.position,
                    fix: "remove or rename one of the two",
                    notes: [Diagnostic.Note("the first is here", at: children[first].position)])
            } else {
                seen[key.text] = offset
                entries.append(YAMLEntry(name: key.text, position: key.position, value: value))
            }
            offset += 2
        }
        return merges.isEmpty ? entries : merging(merges, into: entries)
    }

    /// Merged entries stand where their `<<` does. The mapping's own keys win, and then the earlier source.
    private func merging(_ merges: [(index: Int, source: YAMLNode)], into own: [YAMLEntry]) -> [YAMLEntry] {
        var names: Set<String> = Set(own.map(\.name))
        var entries: [YAMLEntry] = []
        var next: Int = 0
        for merge in merges {
            entries += own[next..<merge.index]
            next = merge.index
            for source in merge.source.items {
                entries += source.entries(for: "'<<'", log: log).filter { names.insert($0.name).inserted }
            }
        }
        return entries + own[next...]
    }

    private func report(tag: String, at position: SourcePosition) {
        log.report(
            .yamlTag, "YAML reads this as the tag \(tag.quotedForMessage), and tags are not supported", at: position,
            fix: "quote text that starts with '!', or remove the tag")
    }

    private func count(_ added: Int, at position: SourcePosition) {
        values += added
        guard values > Limits.values else { return }
        fail(
            .limitExceeded, "the file holds more than \(Limits.values) values once its aliases are expanded",
            at: position, fix: "use fewer aliases inside aliases, or split the schema over several files")
    }

    private func checkNesting(adding height: Int, at position: SourcePosition) {
        guard enclosing.count + (current == nil ? 0 : 1) + height > Limits.nesting else { return }
        fail(
            .limitExceeded, "values are nested more than \(Limits.nesting) levels deep", at: position,
            fix: "flatten the value, or close the brackets before it")
    }

    private func fail(_ rule: Rule, _ message: String, at position: SourcePosition, fix: String) {
        if !hasFailed { log.report(rule, message, at: position, fix: fix) }
        hasFailed = true
    }
}
