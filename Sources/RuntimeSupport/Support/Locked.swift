#if canImport(Darwin)
import Darwin
#elseif canImport(Musl)
import Musl
#else
import Glibc
#endif

/// A value that threads take turns to use. Swift's `Mutex` needs macOS 15.
package final class Locked<Value>: @unchecked Sendable {
    private let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
    @exclusivity(unchecked) private var value: Value

    private init(_ value: Value, kind: Int32) {
        self.value = value
        var attributes = pthread_mutexattr_t()
        pthread_mutexattr_init(&attributes)
        pthread_mutexattr_settype(&attributes, kind)
        pthread_mutex_init(mutex, &attributes)
        pthread_mutexattr_destroy(&attributes)
    }

    package convenience init(_ value: Value) { self.init(value, kind: Int32(PTHREAD_MUTEX_NORMAL)) }

    deinit {
        pthread_mutex_destroy(mutex)
        mutex.deallocate()
    }

    package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        return try body(&value)
    }
}

extension Locked<Void> {
    /// A lock that the thread which holds it may take again. That is safe only because it guards no value.
    static func recursive() -> Locked { Locked((), kind: Int32(PTHREAD_MUTEX_RECURSIVE)) }
}

/// Tells the running thread from every other that is running.
package func currentThread() -> UInt { withUnsafeBytes(of: pthread_self()) { $0.load(as: UInt.self) } }
