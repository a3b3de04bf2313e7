import Dispatch
import SchemaStore

/// An open store. Make one when the app starts and share it: any thread may use it.
///
/// ```swift
/// let container = try ModelContainer(for: LibrarySchema.self, at: url)
/// let context = ModelContext(container)
/// ```
public final class ModelContainer: Sendable {
    let database: Database
    @MainActor private var main: ModelContext?

    /// Creates, opens or migrates the store in a file, making its folder if that is missing.
    ///
    /// ```swift
    /// let container = try ModelContainer(for: LibrarySchema.self, at: url, progress: { print($0.activity) })
    /// ```
    ///
    /// - Parameters:
    ///   - schema: The generated type that is named after the schema.
    ///   - url: The store's file.
    ///   - policy: Whether a store of an earlier schema may be migrated.
    ///   - busyTimeout: How long a save or a `write` waits for another process before it throws `busy`.
    ///   - progress: Called on this thread during a migration.
    ///   - trace: Called with each SQL statement, without its values, on the thread that runs it. It must not use the
    ///     context whose statement it is.
    /// - Throws: A `PersistenceError`, leaving the file as it was:
    ///   - `cannotOpen`, `readOnly`, `notAStore` or `corruptStore` if the file cannot be used;
    ///   - `migrationRefused` if migrating would lose data that no migration allows, or the rows violate a change;
    ///   - `migrationRequired` if the store needs a migration and the policy is `.never`;
    ///   - `storeIsNewer`, `storeIsTooOld` or `storeWasAltered` if this release can neither migrate nor share the store;
    ///   - `missingPlaceholderValue` if an external type has to conform to `PlaceholderProviding`.
    public convenience init(
        for schema: (some PersistentSchema).Type, at url: URL, migrate policy: MigrationPolicy = .automatic,
        busyTimeout: Duration = .seconds(30), progress: ((MigrationProgress) -> Void)? = nil,
        trace: (@Sendable (String) -> Void)? = nil
    ) throws {
        let path: String = try url.storePath()
        let database = try Database(schema._definition, busyTimeout: busyTimeout) { definition in
            do {
                return try SQLiteStore(
                    definition, at: .file(path), mayMigrate: policy == .automatic, busyTimeout: busyTimeout,
                    progress: progress.map { report in { report(MigrationProgress($0)) } }, trace: trace)
            } catch {
                throw PersistenceError(error, opening: path)
            }
        }
        self.init(database)
    }

    /// Opens a store that exists, to read it. It writes no file, so the store may lie in the app's bundle or on a
    /// read-only volume. A save throws `readOnly`.
    ///
    /// ```swift
    /// let catalogue = try ModelContainer(for: LibrarySchema.self, readOnly: url)
    /// ```
    ///
    /// - Throws: `cannotOpen` if the file is missing, and `migrationRequired` if it has an earlier schema.
    public convenience init(
        for schema: (some PersistentSchema).Type, readOnly url: URL, trace: (@Sendable (String) -> Void)? = nil
    )
        throws
    {
        let database = try Database(schema._definition, busyTimeout: .zero) {
            try SQLiteStore(
                $0, at: .readOnlyFile(url.storePath()), mayMigrate: false, busyTimeout: .zero, progress: nil,
                trace: trace)
        }
        self.init(database)
    }

    /// Creates an empty store in memory, for tests and previews. It lasts as long as anything uses it.
    ///
    /// ```swift
    /// let context = ModelContext(try ModelContainer(inMemoryFor: LibrarySchema.self))
    /// ```
    ///
    /// - Throws: `missingPlaceholderValue` if an external type has to conform to `PlaceholderProviding`.
    public convenience init(
        inMemoryFor schema: (some PersistentSchema).Type, trace: (@Sendable (String) -> Void)? = nil
    ) throws {
        let database = try Database(schema._definition, busyTimeout: .zero) {
            try SQLiteStore(
                $0, at: .memory(name: UUID().uuidString), mayMigrate: true, busyTimeout: .zero, progress: nil,
                trace: trace)
        }
        self.init(database)
    }

    /// For a store of another module.
    package convenience init(
        _ definition: SchemaDefinition, busyTimeout: Duration, open: (SchemaDefinition) throws -> any Store
    ) throws {
        self.init(try Database(definition, busyTimeout: busyTimeout, open: open))
    }

    package var store: any Store { database.store }

    init(_ database: Database) {
        self.database = database
        database.adopt(self)
    }

    /// The context for screens. It saves by itself soon after an edit, shows a failure in `saveError`, and takes in
    /// what the container's other contexts save.
    ///
    /// ```swift
    /// container.mainContext.insert(Author(name: "Ursula"))   // needs no save()
    /// ```
    @MainActor
    public var mainContext: ModelContext {
        if let main { return main }
        let context: ModelContext = ModelContext(self)
        context.graph.autosave = Autosave(context.graph)
        main = context
        return context
    }

    /// The saves from now on. Those of other containers and processes are noticed within about a quarter of a second.
    ///
    /// ```swift
    /// for await change in container.changes where !change.deleted.isEmpty {
    ///     print("Deleted:", change.deleted)
    /// }
    /// ```
    public var changes: AsyncStream<StoreChange> {
        AsyncStream { continuation in
            let subscription: ChangeHub.Subscription = database.hub.follow(.details) { save in
                continuation.yield(save.change)
            }
            continuation.onTermination = { _ in withExtendedLifetime(subscription) {} }
        }
    }

    /// Saves the edits that the main context was about to save by itself. If another writer has the store, it blocks for
    /// at most the given time, and then leaves them to the autosave.
    @MainActor
    package func finishAutosave(within limit: Duration) {
        let deadline: ContinuousClock.Instant = .now + limit
        while main?.graph.autosave?.endTurn() == false, .now < deadline {
            _ = DispatchSemaphore(value: 0).wait(timeout: .now() + .milliseconds(5))
        }
    }

    /// Runs work on the main context's autosave, if there is one and the caller is on the main actor.
    func withAutosave(_ work: (Autosave) throws -> Void) rethrows {
        guard DispatchQueue.getSpecific(key: ModelContainer.mainQueueKey) != nil else { return }
        if let autosave = MainActor.assumeIsolated({ main?.graph.autosave }) { try work(autosave) }
    }

    /// Tells a function that is not isolated whether it runs on the main actor. On Linux the thread would not tell.
    private static let mainQueueKey: DispatchSpecificKey<Bool> = {
        let key = DispatchSpecificKey<Bool>()
        DispatchQueue.main.setSpecific(key: key, value: true)
        return key
    }()
}

/// Whether opening a store may change it to fit the schema.
public struct MigrationPolicy: Hashable, Sendable {
    private let mayMigrate: Bool

    /// Migrates where that loses no data, or a migration file allows the loss.
    public static let automatic: MigrationPolicy = MigrationPolicy(mayMigrate: true)
    /// Throws `migrationRequired` instead. A missing store is still created.
    public static let never: MigrationPolicy = MigrationPolicy(mayMigrate: false)
}

/// How far a migration or an import has come.
public struct MigrationProgress: Hashable, Sendable {
    /// What is being done now, in English.
    public let activity: String
    /// The steps that are done. Steps differ widely in length.
    public let completedSteps: Int
    /// The steps in all.
    public let totalSteps: Int

    package init(_ progress: MigratorProgress) {
        activity = progress.activity
        completedSteps = progress.completedSteps
        totalSteps = progress.totalSteps
    }
}
