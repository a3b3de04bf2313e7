import Foundation
import SchemaCompiler
import SchemaCoreData
import SchemaIR
import SchemaStore

/// Chooses a column's type. SQLite lets any column hold anything, so the values have a say beside the declaration.
struct ColumnSurvey {
    private static let undeclared: [ScalarType] = [.int, .double, .string, .data]

    /// The type that the declaration names, if it names one.
    let declared: ScalarType?
    private(set) var hasNull: Bool = false
    /// The first value that is not of the declared type, and its row.
    private(set) var misfit: String?
    /// The types that hold every value so far, the best first.
    private var candidates: [ScalarType]
    /// The first value of each storage class, and its row.
    private var samples: [(value: SQLValue, row: String)] = []
    private var hasValue: Bool = false
    private var hasFit: Bool = false
    /// What else the column may become while some of its values are of the declared type.
    private let fallbacks: [ScalarType]
    private let dateUnit: DateUnits.Unit?
    private var isConverted: Bool = false
    /// Whether a date column has a number, and whether it has anything else that is no date.
    private var strays: (numbers: Bool, others: Bool) = (false, false)

    init(declaredType: String, dateUnit: DateUnits.Unit?) {
        self.dateUnit = dateUnit
        let name: String = declaredType.uppercased()
        let word: Substring = name.prefix { $0.isLetter }
        func has(_ parts: String...) -> Bool { parts.contains { name.utf8.firstRange(of: Array($0.utf8)) != nil } }
        // SQLite has none of the first four, so they are guesses that the values may overrule. The rest follow its affinities.
        (declared, fallbacks) =
            switch word {
            case "BOOL", "BOOLEAN", "BIT": (.bool, ColumnSurvey.undeclared)
            case "DATE", "DATETIME", "TIMESTAMP", "TIMESTAMPTZ", "SMALLDATETIME": (.date, ColumnSurvey.undeclared)
            case "DECIMAL", "NUMERIC", "NUMBER", "MONEY", "CURRENCY": (.decimal, ColumnSurvey.undeclared)
            case "UUID", "GUID", "UNIQUEIDENTIFIER": (.uuid, ColumnSurvey.undeclared)
            case _ where has("INT"): (.int, [.double])
            case _ where has("CHAR", "CLOB", "TEXT"): (.string, [])
            case _ where has("BLOB", "BINARY"): (.data, [])
            case _ where has("REAL", "FLOA", "DOUB"): (.double, [])
            default: (nil, ColumnSurvey.undeclared)
            }
        candidates = (declared.map { [$0] } ?? []) + ColumnSurvey.undeclared.filter { [declared] in $0 != declared }
    }

    /// For a column whose values are all as a store holds them.
    init(holding type: ScalarType) {
        (declared, candidates, fallbacks, dateUnit, isConverted) = (type, [type], [], nil, true)
    }

    /// Takes in a value, which is nil for text that is not UTF-8.
    mutating func add(_ value: SQLValue?, row: () -> String) {
        guard value != .null else {
            hasNull = true
            return
        }
        if isConverted { return }
        hasValue = true
        if let value, !samples.contains(where: { $0.value.className == value.className }) {
            samples.append((value, row()))
        }
        if let declared, misfit == nil || !hasFit {
            if value.flatMap({ convert($0, to: declared) }) != nil {
                hasFit = true
            } else if misfit == nil {
                misfit = "the row where \(row()) holds \(value?.shown ?? "text that is not UTF-8")"
            }
        }
        if declared == .date, misfit != nil, value.flatMap({ convert($0, to: .date) }) == nil {
            if value.flatMap(ScalarType.double.importing) != nil { strays.numbers = true } else { strays.others = true }
        }
        candidates.removeAll { $0 != declared && value.flatMap($0.importing) == nil }
    }

    /// A value as a store holds the type, or nil if it is not one.
    func convert(_ value: SQLValue, to type: ScalarType) -> SQLValue? {
        isConverted ? value : type.importing(value) ?? (type == .date ? dateUnit?.date(of: value) : nil)
    }

    /// What to add to a message about a value that is no date.
    var dateHint: String {
        !strays.numbers || strays.others
            ? ""
            : dateUnit.map { ". Its numbers may not count \($0.rawValue)" }
                ?? ". Say what its numbers count with --dates"
    }

    /// Whether every value would be a date, if only the unit of its numbers were known.
    private var lacksDateUnit: Bool { dateUnit == nil && strays.numbers && !strays.others }

    /// The type, and whether it holds every value.
    var choice: (type: ScalarType, holdsAll: Bool) {
        if let declared, misfit == nil { return (declared, true) }
        // Text and numbers together would be neither comparable nor sortable as any other type.
        if declared == .date, (hasFit && lacksDateUnit) || (dateUnit != nil && !strays.others) { return (.date, false) }
        guard hasValue else { return (.string, true) }
        let other: ScalarType? = candidates.first { $0 != declared && (!hasFit || fallbacks.contains($0)) }
        return (other ?? declared ?? .string, other != nil)
    }

    /// The storage classes that the chosen type turns into another, each with a row. Values that differed only in
    /// class become equal. A Bool, a Date, a Decimal or a UUID has no class of its own in the source to keep.
    var conversions: [String] {
        let type: ScalarType = choice.type
        guard ColumnSurvey.undeclared.contains(type) else { return [] }
        return samples.compactMap { value, row in
            guard let converted = type.importing(value), converted.className != value.className else { return nil }
            return "\(value.className) values become \(converted.className) (the row where \(row) holds \(value.shown))"
        }
    }
}

extension SQLValue {
    /// As SQLite's `typeof` gives it.
    fileprivate var className: String {
        switch self {
        case .null: "null"
        case .integer: "integer"
        case .real: "real"
        case .text: "text"
        case .blob: "blob"
        }
    }
}

extension ScalarType {
    /// A source's value as a store holds this type, or nil if it is not one.
    func importing(_ value: SQLValue) -> SQLValue? {
        switch (self, value) {
        case (_, .null), (.string, .text), (.data, .blob), (.bool, .integer(0...1)): value
        case (.int, .integer), (.int, .real), (.double, .integer), (.double, .real): exactly(value)
        case (.decimal, .integer), (.decimal, .real), (.decimal, .text): exactly(value)
        case (.string, .integer(let number)): .text(String(number))
        case (.string, .real(let number)): .text(String(number))
        case (.data, .text(let text)): .blob(Array(text.utf8))
        case (.bool, .text(let text)): ["t": 1, "true": 1, "f": 0, "false": 0][text.lowercased()].map(SQLValue.integer)
        // As in SQLite's own date functions, a time with no zone is UTC.
        case (.date, .text(let text)):
            (DateText.seconds(from: text + "Z") ?? DateText.seconds(from: text)).map(SQLValue.real)
        case (.uuid, .text(let text)) where text.utf8.count == 32:
            SQLDefinition("x'\(text)'").literal.flatMap { text.allSatisfy(\.isHexDigit) ? importing($0) : nil }
        case (.uuid, .text(let text)): UUID(uuidString: text).map { .text($0.uuidString) }
        case (.uuid, .blob(let bytes)): UUID(bytes: bytes).map { .text($0.uuidString) }
        default: nil
        }
    }
}
