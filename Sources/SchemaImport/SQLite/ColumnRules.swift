import SchemaCompiler
import SchemaIR
import SchemaStore

/// Gives attributes the bounds, enums and `ignoring` that a table's checks and collations stand for.
struct ColumnRules {
    private(set) var plan: TablePlan
    private(set) var enums: [EnumType] = []
    private(set) var typeNames: NameScope
    /// The checks that a schema cannot say.
    private(set) var unsaid: [String] = []

    init(_ plan: TablePlan, typeNames: NameScope) {
        self.plan = plan
        self.typeNames = typeNames
        let indexed: [Int] = plan.table.indexes.filter(\.isUnique).flatMap(\.keys).filter { $0.collation == "NOCASE" }
            .compactMap(\.column)
        let collations: [String: String] = plan.table.definition.collations
        for (number, column) in plan.table.columns.enumerated()
        where collations[column.name.sqliteKey] == "NOCASE" || indexed.contains(number) {
            guard let offset = offset(of: column.name.sqliteKey), plan.entity.attributes[offset].type.scalar == .string
            else { continue }
            self.plan.entity.attributes[offset].ignoring = TextFolding(ignoresCase: true)
        }
        for check in plan.table.checks {
            var attempt: ColumnRules = self
            if check.rules?.allSatisfy({ attempt.apply($0.rule, to: $0.column) }) == true {
                self = attempt
            } else {
                unsaid.append(check.text)
            }
        }
        // These come last, since a column that has become an enum or a link has no use for one.
        for column in plan.table.columns {
            guard let limit = column.typing?.maxLength.flatMap({ DecimalText(String($0)) }) else { continue }
            var attempt: ColumnRules = self
            if attempt.apply(.bound("<=", limit, isOnLength: true), to: column.name.sqliteKey) { self = attempt }
        }
    }

    private func offset(of column: String) -> Int? {
        let name: String? = plan.table.columns.firstIndex { $0.name.sqliteKey == column }.flatMap {
            plan.attributeNames[$0]
        }
        return plan.entity.attributes.firstIndex { $0.name == name }
    }

    /// Says whether the attribute could take it.
    private mutating func apply(_ rule: CheckConstraint.Rule, to column: String) -> Bool {
        guard let offset = offset(of: column), let type = plan.entity.attributes[offset].type.scalar else {
            return false
        }
        var attribute: Attribute = plan.entity.attributes[offset]
        switch rule {
        case .bound(let comparison, let limit, let isOnLength):
            guard isOnLength ? type == .string || type == .data : type.isNumber,
                ColumnRules.tighten(&attribute.bounds, comparison, limit, as: isOnLength ? .uint32 : type)
            else { return false }
        case .oneOf(let values):
            guard attribute.bounds.isEmpty, attribute.ignoring == nil else { return false }
            var narrower: ValueType? = .scalar(.bool)
            if type == .string {
                narrower = enumeration(of: values, for: attribute)
            } else if (type != .int && type != .bool) || Set(values) != [.integer(0), .integer(1)] {
                narrower = nil
            }
            guard let narrower, attribute.storedDefault.map(values.contains) != false else { return false }
            attribute.defaultValue = attribute.storedDefault.flatMap(narrower.json(of:)).map(DefaultValue.constant)
            attribute.type = attribute.type.isOptional ? .optional(narrower) : narrower
        }
        plan.entity.attributes[offset] = attribute
        return attribute.storedDefault.flatMap(attribute.boundsProblem(with:)) == nil
    }

    /// Lengths come as UInt32, which no column is.
    private static func tighten(_ bounds: inout Bounds, _ comparison: String, _ limit: DecimalText, as type: ScalarType)
        -> Bool
    {
        let isLower: Bool = comparison.hasPrefix(">")
        var text: String = limit.description
        if !comparison.hasSuffix("=") {
            guard type.integerRange != nil, let whole = Int32(text) else { return false }
            text = String(Int64(whole) + (isLower ? 1 : -1))
        }
        guard let number = ScalarLiteral.json(of: text, as: type)?.number else { return false }
        var ends: [String?] =
            type == .uint32
            ? [bounds.minLength.map(String.init), bounds.maxLength.map(String.init)] : [bounds.min, bounds.max]
        func isBelow(_ left: String?, _ right: String?) -> Bool {
            guard let left = left.flatMap({ DecimalText($0) }), let right = right.flatMap({ DecimalText($0) }) else {
                return false
            }
            return left < right
        }
        if !(isLower ? isBelow(number, ends[0]) : isBelow(ends[1], number)) { ends[isLower ? 0 : 1] = number }
        if type == .uint32 {
            (bounds.minLength, bounds.maxLength) = (
                ends[0].flatMap { $0 == "0" ? nil : Int($0) }, ends[1].flatMap { Int($0) }
            )
        } else {
            (bounds.min, bounds.max) = (ends[0], ends[1])
        }
        return !isBelow(ends[1], ends[0])
    }

    private mutating func enumeration(of values: [SQLValue], for attribute: Attribute) -> ValueType? {
        let texts: [String] = values.compactMap(\.text)
        guard texts.count == values.count, let cases = NameScope.cases(named: texts) else { return nil }
        let naming: Naming = typeNames.claim(plan.entity.name + Words(attribute.name).upperCamel, as: .valueType).naming
        enums.append(EnumType(naming, cases: cases))
        return .enumeration(naming.name)
    }
}
