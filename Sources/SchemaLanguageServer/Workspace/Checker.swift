import Foundation
import SchemaCompiler
import SchemaIR

/// Keeps the editor's diagnostics up to date, off the thread that answers requests.
///
/// The schemas' own findings are sent at once. Those of their history follow from a second queue, so that a long history
/// holds up nothing. Edits that arrive during a check are checked together by the next.
final class Checker: @unchecked Sendable {
    private struct Work {
        var documents: Documents
        /// The URIs of the files that were edited, or nil if anything may have changed.
        var edited: Set<String>?
    }

    private let client: Client
    private let queue: DispatchQueue = DispatchQueue(label: "schemagen.diagnostics", qos: .userInitiated)
    private let historyQueue: DispatchQueue = DispatchQueue(label: "schemagen.history", qos: .utility)
    private let lock: NSLock = NSLock()
    /// Guarded by `lock`.
    private var pending: Work?
    private var latestGeneration: Int = 0

    // Only `queue` touches these.
    private var documents: Documents = Documents()
    /// Under the paths of their scope, or under the path of a file that has none.
    private var findings: [[String]: Findings] = [:]
    private var isCheckingHistory: Bool = false
    /// What to do once no history is left to check.
    private var waiting: [@Sendable () -> Void] = []
    private var published: [String: JSON] = [:]

    init(client: Client) { self.client = client }

    func check(_ documents: Documents, edited uri: String?) {
        lock.withLock {
            let earlier: Set<String>? = pending == nil ? [] : pending?.edited
            let isLocal: Bool = uri.flatMap { documents[$0] }?.isProjectFile == false
            pending = Work(documents: documents, edited: isLocal ? uri.flatMap { earlier?.union([$0]) } : nil)
            latestGeneration = documents.generation
        }
        queue.async { self.catchUp() }
    }

    /// Answers a request for quick fixes, once the findings for the present text are known.
    func offerFixes(
        in uri: String, between range: (start: EditorPosition, end: EditorPosition), capabilities: ClientCapabilities,
        id: JSON
    ) {
        let generation: Int = lock.withLock { latestGeneration }
        whenComplete { [self] in
            guard documents.generation == generation else {
                return client.respond(to: id, with: ResponseError(.contentModified, "the file has changed"))
            }
            let fixes: [QuickFix] = sortedFindings.flatMap { $0.fixes(in: documents[uri]?.path ?? "", between: range) }
            client.respond(to: id, with: .array(fixes.map { $0.json(among: documents, for: capabilities) }))
        }
    }

    /// Returns once everything that was asked for has been sent.
    func wait() {
        let done = DispatchSemaphore(value: 0)
        whenComplete { done.signal() }
        done.wait()
    }

    private func whenComplete(_ action: @escaping @Sendable () -> Void) {
        queue.async { [self] in
            waiting.append(action)
            checkHistory()
        }
    }

    private var sortedFindings: [Findings] {
        findings.sorted { $0.key.lexicographicallyPrecedes($1.key) }.map(\.value)
    }

    private func catchUp() {
        guard let work = lock.withLock({ exchange(&pending, with: nil) }) else { return }
        documents = work.documents
        var fresh: [[String]: Findings] = [:]
        var kept: [[String]: Findings] = [:]
        for document in documents.all {
            let scope = Scope(of: document, among: documents)
            let key: [String] = scope.paths.isEmpty ? [document.path] : scope.paths
            if work.edited?.contains(document.uri) == false, let known = findings[key] {
                kept[key] = known
            } else if fresh[key] == nil {
                fresh[key] =
                    scope.paths.isEmpty
                    ? Findings(inOther: document, scope: scope) : Findings(in: scope, after: findings[key])
            }
        }
        findings = fresh.merging(kept) { new, _ in new }
        publish()
        checkHistory()
    }

    /// Starts the next check of a history, one at a time.
    private func checkHistory() {
        guard let (key, unfinished) = findings.first(where: { $0.value.historyCheck != nil }),
            let check = unfinished.historyCheck
        else {
            for action in exchange(&waiting, with: []) { action() }
            return
        }
        guard !isCheckingHistory else { return }
        isCheckingHistory = true
        let generation: Int = documents.generation
        historyQueue.async { [self] in
            let result: Result<[Diagnostic], any Error> = Result(catching: check.run)
            queue.async { [self] in
                isCheckingHistory = false
                if generation == documents.generation {
                    if case .failure(let error) = result { client.log(error: "cannot check the migrations: \(error)") }
                    findings[key]?.complete(with: (try? result.get()) ?? [])
                    publish()
                }
                checkHistory()
            }
        }
    }

    /// Tells of each file whose findings or version have changed.
    private func publish() {
        var lists: [String: [JSON]] = Dictionary(uniqueKeysWithValues: documents.all.map { ($0.uri, []) })
        for (path, diagnostics) in sortedFindings.flatMap({ $0.json(among: documents) }) {
            let uri: String = documents.uri(of: path)
            let known: Set<JSON> = Set(lists[uri] ?? [])
            lists[uri, default: []] += diagnostics.filter { !known.contains($0) }
        }
        for uri in Set(lists.keys).union(published.keys).sorted() {
            let params = JSON([
                "uri": .string(uri), "version": documents[uri]?.version, "diagnostics": .array(lists[uri] ?? []),
            ])
            if published[uri] != params { client.notify("textDocument/publishDiagnostics", params) }
            published[uri] = lists[uri] == nil ? nil : params
        }
    }
}
