import SchemaIR
import SchemaStore

/// Makes values that fit an attribute's type and bounds.
struct ValueSampler {
    /// Below this depth a struct that holds itself gets no more elements than it must.
    private static let depthLimit: Int = 3

    let index: SchemaIndex
    let sizes: ValueSizes
    var random: SampleRandom

    /// The value for an entity's nth row. Every other row takes the next of nil and the edge values, until each has
    /// had its turn, so that whether a fault shows does not depend on luck.
    mutating func varied(_ attribute: Attribute, row: Int) -> SQLValue? {
        guard row % 2 == 1, row < 32 else { return varied(attribute) }
        let special: [SQLValue] = ([.null] + edges(of: attribute)).filter { isValid($0, for: attribute) }
        // Starting at different places keeps one row from holding all the nils.
        return row / 2 < special.count
            ? special[(row / 2 + attribute.name.utf8.count) % special.count] : varied(attribute)
    }

    /// Now and then nil, often an edge value, and otherwise an ordinary one.
    mutating func varied(_ attribute: Attribute, depth: Int = 0) -> SQLValue? {
        if attribute.type.isOptional, random.oneIn(5) { return .null }
        if random.oneIn(depth == 0 ? 10 : 3), let edge = random.pick(edges(of: attribute)),
            isValid(edge, for: attribute),
            depth == 0 || attribute.type.json(of: edge) != nil
        {
            return edge
        }
        return ordinary(attribute, serial: random.number(below: 100), isVaried: true, depth: depth)
    }

    /// Different serial numbers give different values, as far as the type and its bounds have room.
    mutating func ordinary(_ attribute: Attribute, serial: Int, isVaried: Bool = false, depth: Int = 0) -> SQLValue? {
        if attribute.type.isOptional, sizes.isBulky(attribute) { return .null }
        let candidates: [SQLValue] =
            switch attribute.type.unwrapped {
            case .scalar(let scalar): scalars(scalar, for: attribute, serial: serial)
            case .enumeration(let name):
                (index.enums[name]?.cases.sortedByName()).map { $0.isEmpty ? [] : [.text($0[serial % $0.count].name)] }
                    ?? []
            default: structured(attribute, serial: serial, isVaried: isVaried, depth: depth).map { [$0] } ?? []
            }
        return candidates.first { isValid($0, for: attribute) } ?? (attribute.type.isOptional ? .null : nil)
    }

    private func isValid(_ value: SQLValue, for attribute: Attribute) -> Bool {
        index.problem(with: value, for: attribute) == nil
    }

    private func limits(of attribute: Attribute) -> [SQLValue] {
        [attribute.bounds.min, attribute.bounds.max].compactMap {
            $0.flatMap { attribute.type.columnValue(of: .number($0)) }
        }
    }

    func edges(of attribute: Attribute) -> [SQLValue] {
        guard let scalar = attribute.type.scalar else { return [] }
        let own: [SQLValue] =
            switch scalar {
            case .string:
                ["", "007", "it's \"quoted\"", "a\0b", "e\u{301} 日本語 👩‍👩‍👧", "50%_\\\n", "NULL"].map(SQLValue.text)
            case .data: [.blob([]), .blob([0]), .blob([0xFF, 0x00, 0x27])]
            case .double, .timeInterval:
                [0, -1, 0.1, .greatestFiniteMagnitude, .leastNonzeroMagnitude, .infinity].map(SQLValue.real)
            case .float: [0, -1, 0.1, Float.greatestFiniteMagnitude].map { .real(Double($0)) }
            case .date: [0, -978_307_200, 700_000_000.000_001].map(SQLValue.real)
            case .decimal: ["0", "-0.01", "0.1", "1234567890123456789012345678.9012345678"].map(SQLValue.text)
            case .url: [.text("file:///a%20b"), .text("https://example.com/?q=1&r=%27#top")]
            case .bool, .uuid: []
            case .int, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32:
                scalar.integerRange.map { [$0.lowerBound, $0.upperBound, 0, -1, 1 << 53 + 1].map(SQLValue.integer) }
                    ?? []
            }
        return own + limits(of: attribute)
    }

    /// Candidates, best first. The caller takes the first that is within the bounds.
    private mutating func scalars(_ scalar: ScalarType, for attribute: Attribute, serial: Int) -> [SQLValue] {
        let bounds: Bounds = attribute.bounds
        switch scalar {
        case .bool: return [.integer(Int64(serial % 2))]
        case .string:
            let letters: String = String(serial, radix: 36)
            return ["\(attribute.name) \(serial)", String(letters.suffix(bounds.maxLength ?? .max))].map {
                .text(String(repeating: "_", count: max(0, (bounds.minLength ?? 0) - $0.count)) + $0)
            }
        case .data:
            let count: Int = min(max(4, bounds.minLength ?? 0), bounds.maxLength ?? .max)
            return [.blob((0..<count).map { UInt8(truncatingIfNeeded: serial >> (8 * $0)) })]
        case .url: return [.text("https://example.com/\(serial)")]
        case .uuid:
            let digits: [Character] = (0..<32).map { _ in
                Character(String(random.number(below: 16), radix: 16, uppercase: true))
            }
            return [
                .text([0..<8, 8..<12, 12..<16, 16..<20, 20..<32].map { String(digits[$0]) }.joined(separator: "-"))
            ]
        case .int, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .double, .float, .decimal, .timeInterval,
            .date:
            break
        }
        if let range = scalar.integerRange {
            let low: Int64 = max(range.lowerBound, bounds.min.flatMap { Int64($0) } ?? .min)
            let high: Int64 = min(range.upperBound, bounds.max.flatMap { Int64($0) } ?? .max)
            // Counts up from 0, or from as near to it as is allowed, and wraps around within the range.
            let span: UInt64 = UInt64(truncatingIfNeeded: high &- low) &+ 1
            let offset: UInt64 = UInt64(truncatingIfNeeded: min(max(0, low), high) &- low) &+ UInt64(serial)
            return [.integer(low &+ Int64(truncatingIfNeeded: span == 0 ? offset : offset % span))]
        }
        let (low, high): (Double?, Double?) = (bounds.min.flatMap { Double($0) }, bounds.max.flatMap { Double($0) })
        let step: Double = Double(serial) * (scalar == .date ? 3_600 : 1)
        var numbers: [Double] = [(scalar == .date ? 700_000_000 : 0) + step]
        numbers += [low.map { $0 + step }, high.map { $0 - step }].compactMap { $0 }
        if let low, let high { numbers.append(low + (high - low) / Double(serial + 2)) }
        return numbers.filter(\.isFinite).compactMap { attribute.type.columnValue(of: .number(String($0))) }
            + limits(of: attribute)
    }

    private mutating func structured(_ attribute: Attribute, serial: Int, isVaried: Bool, depth: Int) -> SQLValue? {
        var parts: [Attribute] = []
        switch attribute.type.unwrapped {
        case .structure(let name): parts = index.structs[name]?.fields.sortedByName() ?? []
        case .array(let inner), .dictionary(let inner):
            let isBare: Bool =
                depth >= ValueSampler.depthLimit || index.holdsExternalType(inner) || sizes.isBulky(attribute)
            let wanted: Int = isBare ? 0 : isVaried ? random.number(below: 4) : 1
            let count: Int = min(max(wanted, attribute.bounds.minLength ?? 0), attribute.bounds.maxLength ?? .max)
            parts = (0..<count).map { Attribute(Naming("key\($0)"), type: inner) }
        // What an external type holds is unknown.
        default: return attribute.type.isOptional ? .null : .text("{}")
        }
        // Only a struct that must hold itself, and so has no value at all, gets this deep.
        guard depth < 40 else { return nil }
        var members: [JSON.Member] = []
        for part in parts {
            let value: SQLValue? =
                isVaried ? varied(part, depth: depth + 1) : ordinary(part, serial: serial, depth: depth + 1)
            guard let json = value.flatMap(part.type.json(of:)) else { return nil }
            members.append(JSON.Member(part.name, json))
        }
        switch attribute.type.unwrapped {
        case .array: return .text(JSON.array(members.map(\.value)).text)
        case .structure: return .text(JSON.object(members.filter { $0.value != .null }).text)
        default: return .text(JSON.object(members).text)
        }
    }
}
