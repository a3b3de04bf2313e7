/// The base class of generated models. What they can do is in `PersistentModel`.
open class PersistentObject: Observable {
    final let node: Node
    /// Nil until the object is first linked or inserted.
    @exclusivity(unchecked) final var graph: ObjectGraph?

    /// Makes the object for some storage.
    @_spi(V1)
    public required init(_backing backing: ObjectBacking) {
        node = backing.node
        graph = backing.graph
        node.link.attach(self)
    }

    deinit { node.link.detach(self) }
}

@available(*, unavailable, message: "A model stays with its context. Pass its persistentID or snapshot instead.")
extension PersistentObject: Sendable {}

/// The storage of one object.
@_spi(V1)
public struct ObjectBacking {
    let node: Node
    let graph: ObjectGraph?
}

/// A generated model. Two models are equal when they are the same object, and a context has one object per row.
///
/// Its members are in an extension so that an entity may have attributes with the same names.
public protocol PersistentModel: PersistentObject, Hashable {}

extension PersistentObject: PersistentModel {}

extension PersistentModel {
    /// Whether the two are the same object.
    public static func == (left: Self, right: Self) -> Bool { left === right }

    /// Hashes the object's identity.
    public func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }

    /// The hash of the object's identity. Were it left to the compiler, it would be a member of the base class, and no
    /// entity could have an attribute of this name.
    public var hashValue: Int { ObjectIdentifier(self).hashValue }

    /// A handle on the row that can cross tasks and launches. It is nil until the first save.
    public var persistentID: PersistentID? {
        node.access(node.lifeSlot, through: graph?.notifier)
        return node.lastingKey.isProvisional ? nil : graph?.database?.id(of: node.entity.name, key: node.lastingKey)
    }

    /// The context that the object was inserted in or fetched from. It lasts for as long as the app holds the object.
    public var modelContext: ModelContext? {
        node.access(node.lifeSlot, through: graph?.notifier)
        guard node.state != .detached, let graph, graph.session != nil else { return nil }
        return graph.context ?? ModelContext(graph)
    }

    /// Whether the object has been deleted, saved or not. It stays readable.
    ///
    /// If the entity has an attribute of this name, ask `ModelContext.isDeleted(_:)`.
    public var isDeleted: Bool { isDeletedObject }

    /// Throws what a save would throw because of this object, without saving. It also serves for one that is in no context.
    ///
    /// ```swift
    /// do { try book.validate() } catch let error as PersistenceError { print(error.property ?? "", error) }
    /// ```
    ///
    /// - Throws: `invalidValue`, `missingRelationship`, `countViolation`, `uniqueViolation`, `linkToDeletedObject`,
    ///   `wrongContext` or `conflict`.
    public func validate() throws { try Validator.validate(node, in: makeGraph()) }
}

extension PersistentObject {
    final var isDeletedObject: Bool {
        node.access(node.lifeSlot, through: graph?.notifier)
        return graph?.objects.isDeleted(node) ?? false
    }

    /// The object's graph. One that has never been linked or inserted does without until now.
    final func makeGraph() -> ObjectGraph {
        if let graph { return graph }
        let made = ObjectGraph(node.entity.mapping)
        _ = Adoption(graph: made).adopt(self)
        return made
    }

    /// Where every setter leads.
    @inline(__always)
    final func apply(_ edit: Edit) { UnitOfWork(graph: makeGraph()).apply(edit, to: self) }
}
