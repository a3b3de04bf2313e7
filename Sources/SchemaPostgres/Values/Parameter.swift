/// A value that PostgreSQL cannot hold. It never repeats the value.
package struct UnstorableValue: Error {
    /// Completes a sentence that begins with the value's name.
    package let explanation: String
}

/// A bound value, in PostgreSQL's binary form.
package struct Parameter: Equatable, Sendable {
    private(set) var type: UInt32
    /// Nil for NULL.
    let bytes: [UInt8]?
    /// What follows its number in SQL.
    let cast: String

    init(type: UInt32, bytes: [UInt8]?, cast: String) { (self.type, self.bytes, self.cast) = (type, bytes, cast) }

    /// A date loses its remainder.
    package init(_ value: SQLValue, as type: ColumnType) throws(UnstorableValue) {
        var bytes: [UInt8] = []
        try bytes.append(value, as: type)
        self.init(type: type.oids.value, bytes: value == .null ? nil : bytes, cast: type.cast)
    }

    package init(_ integer: Int64) {
        var bytes: [UInt8] = []
        bytes.append(bigEndian: integer)
        self.init(type: ColumnType.integer.oids.value, bytes: bytes, cast: "::bigint")
    }

    package init(text: String) throws(UnstorableValue) { try self.init(.text(text), as: .text) }

    /// The same, with its type said by its cast alone. The server then refuses SQL that has it only inside quotes.
    package var undeclared: Parameter {
        var copy: Parameter = self
        copy.type = 0
        return copy
    }

    package init(keys: [Int64]) {
        var array = ValueArray(.integer)
        for key in keys { array.append(key) }
        self = array.parameters[0]
    }
}

extension ColumnType {
    fileprivate var cast: String { self == .decimal ? "::text::numeric" : "::" + rawValue }
}

extension [Parameter] {
    /// The three lists that libpq takes.
    func withPointers<Result>(_ body: ([UnsafePointer<CChar>?], [Int32], [Int32]) -> Result) -> Result {
        if isEmpty { return body([], [], []) }
        var all: [UInt8] = []
        all.reserveCapacity(reduce(0) { $0 + ($1.bytes?.count ?? 0) + 1 })
        let starts: [Int?] = map { parameter in
            guard let bytes = parameter.bytes else { return nil }
            defer {
                all += bytes
                all.append(0)
            }
            return all.count
        }
        return all.withUnsafeBytes { buffer in
            let base: UnsafePointer<CChar>? = buffer.baseAddress?.assumingMemoryBound(to: CChar.self)
            return body(
                starts.map { start in start.flatMap { base?.advanced(by: $0) } },
                map { Int32(clamping: $0.bytes?.count ?? 0) }, map { _ in 1 })
        }
    }
}
