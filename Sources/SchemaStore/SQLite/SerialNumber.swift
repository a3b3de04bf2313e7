import SchemagenCSQLite

nonisolated(unsafe) private let serialCounter: UnsafeMutablePointer<sqlite3_int64> = {
    let counter: UnsafeMutablePointer<sqlite3_int64> = .allocate(capacity: 1)
    counter.initialize(to: 0)
    return counter
}()

/// A positive number that no other call in this process returns.
package func nextSerialNumber() -> Int64 { schemagen_increment(serialCounter) }
