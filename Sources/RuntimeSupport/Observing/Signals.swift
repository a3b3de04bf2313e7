/// Numbered things that can be observed. Many objects share one registrar, each with its own range of numbers,
/// because a registrar for each would cost more than the rest of the object.
final class Signals: Observable, Sendable {
    /// Higher numbers wrap around, which can only cause a notice too many.
    static let capacity: Int = 256

    /// Never freed, so that reading an attribute counts no references.
    nonisolated(unsafe) private static let paths: UnsafeBufferPointer<Unmanaged<KeyPath<Signals, Int>>> = .init(
        keeping: (0..<capacity).map { Unmanaged.passRetained(\Signals[$0]) })

    private let registrar: ObservationRegistrar = ObservationRegistrar()

    private subscript(number: Int) -> Int { number }

    @inline(__always)
    private func withPath(_ number: Int, _ body: (KeyPath<Signals, Int>) -> Void) {
        Signals.paths[number & (Signals.capacity - 1)]._withUnsafeGuaranteedRef(body)
    }

    @inline(__always)
    func access(_ number: Int) { withPath(number) { registrar.access(self, keyPath: $0) } }

    func willSet(_ number: Int) { withPath(number) { registrar.willSet(self, keyPath: $0) } }
    func didSet(_ number: Int) { withPath(number) { registrar.didSet(self, keyPath: $0) } }

    func fire(_ number: Int) {
        willSet(number)
        didSet(number)
    }
}
