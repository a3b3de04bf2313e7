/// Says at which reads a live query may take in a save from another thread.
///
/// `Array(list)` asks for the count and then iterates, and traps if the two differ. Outside the main context a save can
/// land between them. So a read that completes the one before it sees the same members, and every other read is current.
struct ReadSequence {
    enum Read {
        /// What generic algorithms ask of a collection.
        case emptiness, count, bounds, slice, iteration
        /// A read that no other completes.
        case whole
    }

    private var last: Read = .whole

    mutating func begins(with read: Read) -> Bool {
        defer { last = read }
        return switch read {
        case .count: last != .emptiness
        case .iteration: last != .count
        case .bounds: last == .whole || last == .slice || last == .iteration
        case .slice: last != .bounds && last != .count
        case .emptiness, .whole: true
        }
    }
}
