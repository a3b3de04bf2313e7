import RuntimeSupport
import SchemaTestSupport

/// A change of order that keeps a list's members, made on an ordered to-many or on a plain array of serials.
enum Reordering {
    case reverse
    case sortByWeight
    case move(from: Int, to: Int)
    case moveMany(from: [Int], before: Int)
    case swap(Int, Int)

    init(count: Int, using random: inout SeededGenerator) {
        switch random.number(in: 1...(count > 1 ? 8 : 2)) {
        case 1: self = .reverse
        case 2: self = .sortByWeight
        case 3, 4: self = .move(from: random.number(in: 0...count - 1), to: random.number(in: 0...count - 1))
        case 5, 6:
            self = .moveMany(from: (0..<count).filter { _ in random.chance(40) }, before: random.number(in: 0...count))
        default: self = .swap(random.number(in: 0...count - 1), random.number(in: 0...count - 1))
        }
    }

    func apply(to list: inout OrderedToMany<some WebObject>) {
        switch self {
        case .reverse: list.reverse()
        case .sortByWeight: list.sort { $0.weight < $1.weight }
        case .move(let source, let destination): list.move(from: source, to: destination)
        case .moveMany(let offsets, let destination): list.move(fromOffsets: offsets, toOffset: destination)
        case .swap(let first, let second): list.swapAt(first, second)
        }
    }

    func applied(to serials: [Int], weight: (Int) -> Int) -> [Int] {
        var order = Array(serials.indices)
        switch self {
        case .reverse: order.reverse()
        case .sortByWeight: order.sort { (weight(serials[$0]), $0) < (weight(serials[$1]), $1) }
        case .move(let source, let destination): order.insert(order.remove(at: source), at: destination)
        case .moveMany(let offsets, let destination):
            let rest = order.filter { !offsets.contains($0) }
            order = rest.filter { $0 < destination } + offsets + rest.filter { $0 >= destination }
        case .swap(let first, let second): order.swapAt(first, second)
        }
        return order.map { serials[$0] }
    }
}
