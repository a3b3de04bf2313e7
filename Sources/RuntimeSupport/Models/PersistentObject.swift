/// The base class of generated models. What they can do is in `PersistentModel`.
open class PersistentObject: Observable {
    final let node: Node
    /// Nil until the object is first linked or inserted.
    @exclusivity(unchecked) final var graph: Graph?

    /// Makes the object for some storage.
    @_spi(V1)
    public required init(_backing backing: ObjectBacking) {
        node = backing.node
        graph = backing.graph
        node.object = self
    }
}

@available(*, unavailable, message: "A model stays with its context. Pass its persistentID or snapshot instead.")
extension PersistentObject: Sendable {}

/// The storage of one object.
@_spi(V1)
public struct ObjectBacking {
    let node: Node
    let graph: Graph?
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
        node.access(node.lifeSlot, in: graph)
        guard !node.key.isProvisional, let store = graph?.access?.store else { return nil }
        return PersistentID(store: store.identity, entity: node.entity.name, key: node.key)
    }

    /// The context that the object is in, while the app keeps that context.
    public var modelContext: ModelContext? {
        node.access(node.lifeSlot, in: graph)
        return node.isManaged ? graph?.context : nil
    }

    /// Whether the object has been deleted, saved or not. It stays readable.
    ///
    /// If the entity has an attribute of this name, ask `ModelContext.isDeleted(_:)`.
    public var isDeleted: Bool { isDead }
}

extension PersistentObject {
    final var isDead: Bool {
        node.access(node.lifeSlot, in: graph)
        return graph?.isDead(node) ?? false
    }
}
