/// A to-many with `ordered: true`, whose order is the app's to set and is saved. As with an array, a position that
/// is out of range is a programming error, unless a delete or another writer took it away. Then a member that was to go
/// there goes to the end, and nothing moves from there.
///
/// ```swift
/// playlist.tracks.insert(track, at: 1)
/// playlist.tracks.move(from: 0, to: 2)
/// ```
public struct OrderedToMany<Model: PersistentObject>: RelationshipCollection {
    /// A member.
    public typealias Element = Model

    /// The relationship, for the runtime's own use.
    public let _members: Members

    @usableFromInline
    init(_ members: Members) { _members = members }

    /// Puts an object at a position. If it is a member already it moves there, or to the end if that is nearer.
    public func insert(_ member: Element, at position: Int) {
        precondition((0...count).contains(position) || _members.hasLost(position - 1), "Index out of range")
        append(member)
        if let current = firstIndex(of: member) { move(from: current, to: Swift.min(position, count - 1)) }
    }

    /// Unlinks the member at a position, without deleting it.
    @discardableResult
    public func remove(at position: Int) -> Element {
        let member: Element = self[position]
        remove(member)
        return member
    }

    /// Moves one member, so that it ends up at `destination`.
    public func move(from source: Int, to destination: Int) {
        if _members.refusesEdit() || _members.hasLost(source) { return }
        let destination: Int = _members.hasLost(destination) ? count - 1 : destination
        _members.reorder { keys in
            let key: Int64 = keys.remove(at: source)
            keys.insert(key, at: destination)
            return source == destination ? [] : [key]
        }
    }

    /// Moves members to just before the one that is now at `destination`, as SwiftUI's `onMove` asks.
    public func move(fromOffsets source: some Sequence<Int>, toOffset destination: Int) {
        let offsets: Set<Int> = Set(source).filter { !_members.hasLost($0) }
        let destination: Int = _members.hasLost(destination - 1) ? count : destination
        _members.reorder { keys in
            let moved: [Int64] = offsets.sorted().map { keys[$0] }
            keys = keys.indices.filter { !offsets.contains($0) }.map { keys[$0] }
            keys.insert(contentsOf: moved, at: destination - offsets.count { $0 < destination })
            return moved
        }
    }

    /// Exchanges the members at two positions.
    public func swapAt(_ first: Int, _ second: Int) {
        if _members.refusesEdit() || _members.hasLost(first) || _members.hasLost(second) { return }
        _members.reorder { keys in
            keys.swapAt(first, second)
            return first == second ? [] : [keys[first], keys[second]]
        }
    }

    /// Sorts the members once. Equal ones keep their order.
    public func sort(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows {
        _members.arrange(try sorted(by: areInIncreasingOrder))
    }

    /// Reverses the order.
    public func reverse() {
        _members.reorder { keys in
            keys.reverse()
            return Array(keys.dropLast())
        }
    }
}
