import SchemagenCSQLite

/// A weak reference from a node to its model object, which costs next to nothing until it is followed.
///
/// Swift gives the target of a `weak` reference a side table, which is one more allocation and slows each retain and
/// release. Most fetched objects are never looked up again. So at first the link is only an address, which the object's
/// `deinit` clears, and the first look-up makes a `weak` reference of it.
///
/// The object's last release may come on another thread, at that very moment. So the look-up sets the address's lowest
/// bit while it works, and `deinit` waits for that to clear. The object's memory thus outlasts the look-up, and a `weak`
/// reference to an object that is being destroyed is nil.
struct ObjectLink {
    struct Weak {
        fileprivate weak var object: PersistentObject?
    }

    /// Both lie in the node's record. The address is only ever used atomically.
    let address: UnsafeMutablePointer<UInt>
    let weak: UnsafeMutablePointer<Weak>

    /// It may still be true while the object is being destroyed.
    var isAlive: Bool { schemagen_load(address) != 0 }

    var object: PersistentObject? {
        @inline(__always) get { isAlive ? follow() : nil }
    }

    @inline(__always)
    func attach(_ object: PersistentObject) { schemagen_store(address, ObjectLink.address(of: object)) }

    /// Call it from the object's `deinit`. The link may have passed to a newer object by then.
    @inline(__always)
    func detach(_ object: PersistentObject) {
        let own: UInt = ObjectLink.address(of: object)
        while schemagen_replace(address, own, 0) == own | 1 { sqlite3_sleep(0) }
    }

    @inline(__always)
    private static func address(of object: PersistentObject) -> UInt { UInt(bitPattern: ObjectIdentifier(object)) }

    @inline(never)
    private func follow() -> PersistentObject? {
        if let object = loadWeakly() { return object }
        let known: UInt = schemagen_load(address)
        guard let target = UnsafeRawPointer(bitPattern: known), schemagen_replace(address, known, known | 1) == known
        else { return nil }
        defer { schemagen_store(address, known) }
        return refer(to: Unmanaged.fromOpaque(target))
    }

    /// Out of line, so that it has let go of a dying object when it returns. Any other it holds until the result does, or
    /// else its own release could be the last, and `deinit` would wait for this very call.
    @inline(never)
    private func refer(to target: Unmanaged<PersistentObject>) -> PersistentObject? {
        withExtendedLifetime(target.takeUnretainedValue()) { object in
            weak.pointee.object = object
            return loadWeakly()
        }
    }

    /// Out of line, so that the compiler cannot take the answer from the assignment before it.
    @inline(never)
    private func loadWeakly() -> PersistentObject? { weak.pointee.object }
}
