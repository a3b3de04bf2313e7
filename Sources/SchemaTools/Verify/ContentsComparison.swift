import SchemaIR
import SchemaStore

/// Compares what a migration leaves on SQLite with what it leaves on a server, apart from what is meant to vary.
///
/// `default: random` gives other values at each run, and so may the author's SQL. Two runs on SQLite show which properties
/// do that, and those are masked in all objects.
struct ContentsComparison {
    struct Difference {
        let entity: String
        /// Nil where an object is missing from one store.
        var property: String?
        let text: String

        var subject: String { entity + (property.map { "." + $0 } ?? "") }
    }

    /// A clock that counts whole seconds gives two quick runs the same time, and PostgreSQL's has fractions.
    private static let clockTolerance: Double = 60
    /// PostgreSQL computes with dates in whole microseconds.
    private static let dateTolerance: Double = 2e-6

    /// As `Entity.property`, or `Entity` where it varies which objects there are.
    private(set) var masked: Set<String> = []
    private let index: SchemaIndex
    private let began: Double = Date().timeIntervalSinceReferenceDate

    init(of schema: Schema) { index = StoreLayout(schema).index }

    mutating func mask(whatDiffers first: StoreContents, _ second: StoreContents) {
        masked.formUnion(differences(first, second, isSame: { one, other, _ in one == other }).map(\.subject))
    }

    func firstDifference(_ sqlite: StoreContents, _ server: StoreContents) -> Difference? {
        differences(sqlite, server, isSame: isEquivalent).first { !masked.contains($0.subject) }
    }

    private func differences(
        _ sqlite: StoreContents, _ server: StoreContents, isSame: (SQLValue, SQLValue, ValueType?) -> Bool
    ) -> [Difference] {
        var found: [Difference] = []
        for key in Set(sqlite.objects.keys).union(server.objects.keys).sorted() {
            guard let ours = sqlite.objects[key], let theirs = server.objects[key], ours.entity == theirs.entity else {
                let entity: String = (sqlite.objects[key] ?? server.objects[key])?.entity ?? ""
                let holder: String = sqlite.objects[key] == nil ? "PostgreSQL" : "SQLite"
                found.append(
                    Difference(entity: entity, text: "only \(holder) has the \(entity) with \(Column.key) \(key)"))
                continue
            }
            func add(_ property: String, _ one: String, _ other: String) {
                let text: String =
                    "\(ours.entity).\(property) is \(one) on SQLite and \(other) on PostgreSQL, in the generated row with \(Column.key) \(key)"
                found.append(Difference(entity: ours.entity, property: property, text: text))
            }
            for (name, value) in ours.values.sorted(by: { $0.key < $1.key }) {
                let other: SQLValue = theirs.values[name] ?? .null
                if value == other || isSame(value, other, index.attribute(at: PropertyPath(ours.entity, name))?.type) {
                    continue
                }
                add(name, value.shown, other.shown)
            }
            for name in Set(ours.links.keys).union(theirs.links.keys).sorted()
            where ours.links[name] != theirs.links[name] {
                add(name, "\(ours.links[name] ?? [])", "\(theirs.links[name] ?? [])")
            }
        }
        return found
    }

    private func isEquivalent(_ one: SQLValue, _ other: SQLValue, as type: ValueType?) -> Bool {
        if type?.scalar == .date, case .real(let one) = one, case .real(let other) = other {
            let tolerance: Double = ContentsComparison.clockTolerance
            let present: ClosedRange<Double> =
                (began - tolerance)...max(began, Date().timeIntervalSinceReferenceDate + tolerance)
            return abs(one - other) <= ContentsComparison.dateTolerance
                || (present.contains(one) && present.contains(other))
        }
        guard type?.isStructured == true, let first = type?.json(of: one), let second = type?.json(of: other) else {
            return false
        }
        return first.normalized == second.normalized
    }
}

extension JSON {
    /// With its members in order, and one spelling for each number.
    fileprivate var normalized: JSON {
        switch self {
        case .number(let digits): .number(DecimalText(digits)?.description ?? digits)
        case .array(let elements): .array(elements.map(\.normalized))
        case .object(let members):
            .object(members.map { Member($0.key, $0.value.normalized) }.sorted { $0.key < $1.key })
        default: self
        }
    }
}
