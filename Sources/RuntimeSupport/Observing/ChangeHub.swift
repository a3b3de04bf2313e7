import Dispatch
import SchemaStore

/// Passes word of a store's saves to those who follow it, on the thread that saved. Any thread may use it.
final class ChangeHub: Sendable {
    /// How much a follower asks for, each level including those before it.
    enum Interest: Comparable {
        case ownSaves
        /// Also the saves of other containers and processes, which are found by polling.
        case allSaves
        /// Also which objects were saved.
        case details
    }

    /// Following ends when this is released.
    final class Subscription: Sendable {
        private let end: @Sendable () -> Void

        fileprivate init(_ end: @escaping @Sendable () -> Void) { self.end = end }

        deinit { end() }
    }

    struct Save {
        var change: StoreChange
        /// Who saved, and what changed. Both are nil for a save from outside the container.
        var writer: ObjectIdentifier?
        var scope: SaveScope?

        /// Adds a later save of the same writer.
        mutating func merge(_ later: Save) {
            if let other = later.scope { scope?.merge(other) }
            change.merge(later.change)
        }
    }

    typealias Handler = @Sendable (Save) -> Void

    private struct State {
        /// A subscription may outlive the container, and must not keep the store open.
        weak var store: (any Store)?
        var followers: [Int64: (interest: Interest, handler: Handler)] = [:]
        var poller: Task<Void, Never>?
    }

    private static let pollInterval: Duration = .milliseconds(250)

    private let state: Locked<State>

    init(_ store: any Store) { state = Locked(State(store: store)) }

    var wantsDetails: Bool { state.withLock { $0.followers.values.contains { $0.interest == .details } } }

    func follow(_ interest: Interest, _ handler: @escaping Handler) -> Subscription {
        let number: Int64 = nextSerialNumber()
        let needsPoller: Bool = state.withLock { state in
            state.followers[number] = (interest, handler)
            return interest >= .allSaves && state.poller == nil && state.store?.isShared == true
        }
        if needsPoller { startPolling() }
        return Subscription { [state] in
            // The handler may hold the last reference to something, so it is released outside the lock.
            _ = state.withLock { state in
                defer {
                    if !state.followers.values.contains(where: { $0.interest >= .allSaves }) {
                        state.poller?.cancel()
                        state.poller = nil
                    }
                }
                return state.followers.removeValue(forKey: number)
            }
        }
    }

    func publish(_ save: Save) {
        for handler in state.withLock({ $0.followers.values.map(\.handler) }) { handler(save) }
    }

    private func startPolling() {
        let first: Int64? = countForeignSaves()
        let task: Task<Void, Never> = Task.detached { [weak self] in
            var known: Int64? = first
            while (try? await Task.sleep(for: ChangeHub.pollInterval)) != nil, let self {
                guard let count = await self.countOffThePool(), count != known else { continue }
                known = count
                self.publish(Save(change: StoreChange(inserted: [], updated: [], deleted: [], isExternal: true)))
            }
        }
        state.withLock { if $0.poller == nil { $0.poller = task } else { task.cancel() } }
    }

    /// A server may take seconds to answer, or to fail to.
    private func countOffThePool() async -> Int64? {
        await withCheckedContinuation { continuation in
            DispatchQueue(label: "schemagen").async { continuation.resume(returning: self.countForeignSaves()) }
        }
    }

    private func countForeignSaves() -> Int64? { try? state.withLock { $0.store }?.countForeignSaves() }
}
