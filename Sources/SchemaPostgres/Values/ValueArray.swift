/// The values of one column for many rows, to be bound as an array. Dates make two arrays.
package struct ValueArray {
    package let type: ColumnType
    package private(set) var count: Int = 0
    private var elements: [UInt8] = []
    private var remainders: [UInt8] = []

    package init(_ type: ColumnType) { self.type = type }

    package init(_ type: ColumnType, _ values: some Sequence<SQLValue>) throws(UnstorableValue) {
        self.type = type
        for value in values { try append(value) }
    }

    package var byteCount: Int { elements.count + remainders.count }

    package mutating func append(_ key: Int64) {
        if count == 0 { elements.reserveCapacity(64) }
        elements.append(bigEndian: Int32(8))
        elements.append(bigEndian: key)
        count += 1
    }

    /// After a throw the array is of no use.
    package mutating func append(_ value: SQLValue) throws(UnstorableValue) {
        if count == 0 { elements.reserveCapacity(64) }
        count += 1
        if type == .date {
            var remainder: Double = 0
            if case .real(let seconds) = value { remainder = Instant(seconds: seconds)?.remainder ?? 0 }
            remainders.append(bigEndian: Int32(8))
            remainders.append(bigEndian: remainder.bitPattern)
        }
        elements.append(bigEndian: Int32(-1))
        if case .null = value { return }
        let start: Int = elements.count
        try elements.append(value, as: type)
        let length = Int32(clamping: elements.count - start)
        elements.withUnsafeMutableBytes { $0.storeBytes(of: length.bigEndian, toByteOffset: start - 4, as: Int32.self) }
    }

    package var parameters: [Parameter] {
        type == .date ? [array(of: elements, type), array(of: remainders, .double)] : [array(of: elements, type)]
    }

    /// Hands over each value on its own. A date has two parts.
    fileprivate func split(_ body: (_ row: Int, _ part: Int, Parameter) -> Void) {
        func split(_ elements: [UInt8], _ type: ColumnType, as part: Int) {
            elements.withUnsafeBytes { all in
                var start: Int = 0
                for row in 0..<count {
                    let length = Int(all.loadUnaligned(fromByteOffset: start, as: Int32.self).bigEndian)
                    start += 4 + max(length, 0)
                    let bytes: [UInt8]? = length < 0 ? nil : Array(all[start - length..<start])
                    body(row, part, Parameter(type: type.oids.value, bytes: bytes, cast: type.cast))
                }
            }
        }
        split(elements, type, as: 0)
        if type == .date { split(remainders, .double, as: 1) }
    }

    private func array(of elements: [UInt8], _ type: ColumnType) -> Parameter {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(20 + elements.count)
        // One dimension, perhaps with nulls; the elements' type; their number; and the first index.
        for word in [1, 1, type.oids.value, UInt32(count), 1] { bytes.append(bigEndian: word) }
        bytes += elements
        return Parameter(
            type: type.oids.array, bytes: bytes, cast: type == .decimal ? "::text[]::numeric[]" : "::\(type.rawValue)[]"
        )
    }
}

extension [ValueArray] {
    /// A table with a column for each array, or two for dates. As with keys, the planner does not see its length.
    package var unnested: ServerSQL { "unnest(\(flatMap(\.parameters).map { "(SELECT \($0))" }.joined()))" }

    /// The values row by row, if there are so few that the server would take longer to set up arrays than to read them.
    package var fewValues: [Parameter]? {
        let count: Int = self[0].count
        guard (1...4).contains(count) else { return nil }
        let width: Int = reduce(0) { $0 + ($1.type == .date ? 2 : 1) }
        var (values, column): ([Parameter], Int) = (
            .init(repeating: Parameter(type: 0, bytes: nil, cast: ""), count: count * width), 0
        )
        for array in self {
            array.split { row, part, value in values[row * width + column + part] = value }
            column += array.type == .date ? 2 : 1
        }
        return values
    }

    /// The same table as a query, which binds `fewValues` if there are those.
    package var rows: ServerSQL {
        guard let values = fewValues else { return "SELECT * FROM \(unnested)" }
        let width: Int = values.count / self[0].count
        let lists: [ServerSQL] = stride(from: 0, to: values.count, by: width).map { start in
            "(\(values[start..<start + width].map { "\($0)" }.joined()))"
        }
        return "VALUES \(lists.joined())"
    }

    /// Whether it is time to start another statement.
    package var isFull: Bool { self[0].count >= 10_000 || reduce(0) { $0 + $1.byteCount } > 32 << 20 }
}
