/// Everything that one set of objects shares. A context has one, and so does each cluster of linked objects that is in
/// no context. Model objects keep their graph alive, which is why they outlast the app's hold on the context.
///
/// It has no behaviour. Each part owns its state, and the types that do the work, such as `UnitOfWork`, `Loader` and
/// `Saver`, are made from a graph when they are needed and keep no state of their own.
final class ObjectGraph {
    let mapping: SchemaMapping
    /// Both are nil where the objects are in no context.
    let database: Database?
    let session: (any StoreSession)?

    let objects: IdentityMap
    let changes: ChangeLog
    let errors: DeferredErrors
    let freshness: Freshness = Freshness()
    let notifier: Notifier = Notifier()
    let positions: PositionClock
    let copies: ListCopies = ListCopies()
    let access: WriteAccess = WriteAccess()

    /// The context that the app holds, if it holds one.
    weak var context: ModelContext?
    /// Set for a container's main context.
    var autosave: Autosave?
    /// Set while undo is on.
    var recorder: (any ChangeRecorder)?

    init(_ mapping: SchemaMapping, in database: Database? = nil) {
        self.mapping = mapping
        self.database = database
        session = database?.store.makeSession()
        objects = IdentityMap()
        changes = ChangeLog(objects)
        errors = DeferredErrors(notifier)
        positions = PositionClock(objects, notifier)
    }

    var hasChanges: Bool { errors.hasChanges(in: objects) || changes.hasChanges }

    /// The one model object of a node.
    @inline(__always)
    func object(for node: Node) -> PersistentObject {
        node.object ?? node.entity.model.init(_backing: ObjectBacking(node: node, graph: self))
    }
}
