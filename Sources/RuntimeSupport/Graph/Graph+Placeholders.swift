// Stands in for objects that a getter must return and cannot.
extension Graph {
    /// A deleted object with blank values, for where one must be returned and there is none.
    func placeholder(for entity: EntityMap, _ absence: Node.Absence?) -> PersistentObject {
        let node: Node = Node(entity, state: .gone)
        node.rare.absence = absence
        for attribute in entity.attributes where !attribute.declaration.type.isOptional {
            if let codec = attribute.codec {
                node[extra: attribute.slot] = codec.blank()
            } else if case .enumeration(let name) = attribute.declaration.type {
                node.values[attribute.slot] = .text(mapping.layout.index.enums[name]?.cases.first?.name ?? "")
            }
        }
        return object(for: node)
    }

    /// A deleted object with another's attributes. It serves for entities whose blank values no container has tried.
    func placeholder<Model: PersistentObject>(like model: Model) -> Model {
        let node: Node = Node(model.node.entity, state: .gone)
        node.rare.absence = .lostPosition
        for attribute in node.entity.attributes {
            node.values[attribute.slot] = model.node.values[attribute.slot]
            node[extra: attribute.slot] = model.node[extra: attribute.slot]
        }
        return unsafeDowncast(object(for: node), to: Model.self)
    }

    func placeholder(for key: Int64, in side: Side, of owner: Node) -> PersistentObject {
        let object: PersistentObject = placeholder(for: side.destination, .unloaded)
        object.node.rare.standsFor = (key, side, owner, epoch)
        return object
    }

    /// Takes a placeholder out of its list until that is next loaded, so that a loop which empties the list ends. The
    /// store is left alone: the app has not seen the row, and may have chosen it for its blank values.
    func dismiss(_ placeholder: Node) {
        // After a refresh, the member may be readable again.
        guard let (key, side, owner, born) = placeholder.rarities?.standsFor, born == epoch, let list = owner.list(side)
        else { return }
        list.noteCount()
        list.drop(key)
        touch(owner)
        notify(owner, side.slot)
        deliverNotices()
    }

    /// Deletes what has no row. At a lost position, the app meant some object that has since moved.
    func deleteMissing(_ node: Node) {
        if node.rarities?.absence == .lostPosition {
            let name: String = node.entity.name
            let text: String = "the deleted \(name) is \(Node.Absence.lostPosition.rawValue)"
            lose(PersistenceError(.editToMissingObject, text, entity: name))
        }
        dismiss(node)
    }

    func lose(_ error: PersistenceError) {
        lostEdit = lostEdit ?? error
        observers.hasEdits = true
        deliverNotices()
    }

    /// Whether a position past the end of a list is no mistake of the app's, because a delete, another writer or a
    /// failed load may have taken it away.
    func hasLost(_ position: Int, _ side: Side, of owner: Node) -> Bool {
        guard position >= memberCount(side, of: owner) else { return false }
        if failure != nil || isDead(owner) { return true }
        return position < owner.list(side)?.longestCount ?? 0
    }
}
