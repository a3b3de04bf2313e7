/// Numbered things that can be observed. Many objects share one registrar, each with its own range of numbers,
/// because a registrar for each would cost more than the rest of the object.
final class Signals: Observable, Sendable {
    /// Higher numbers wrap around, which can only cause a notice too many.
    static let capacity: Int = 256

    nonisolated(unsafe) private static let paths: [KeyPath<Signals, Int>] = (0..<capacity).map { \Signals[$0] }

    private let registrar: ObservationRegistrar = ObservationRegistrar()

    private subscript(number: Int) -> Int { number }

    @inline(__always)
    func access(_ number: Int) { registrar.access(self, keyPath: Signals.paths[number & (Signals.capacity - 1)]) }

    func willSet(_ number: Int) { registrar.willSet(self, keyPath: Signals.paths[number & (Signals.capacity - 1)]) }
    func didSet(_ number: Int) { registrar.didSet(self, keyPath: Signals.paths[number & (Signals.capacity - 1)]) }

    func fire(_ number: Int) {
        willSet(number)
        didSet(number)
    }
}
