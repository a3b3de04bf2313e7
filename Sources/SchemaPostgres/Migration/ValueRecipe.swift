/// How the rows of one old entity get the value of one attribute of the new schema.
///
/// It is worked out in Swift, by the conversions and the checks that SQLite's migrations call. The server only runs the author's
/// expression, so the two stores cannot convert a value in different ways.
struct ValueRecipe {
    typealias Reader = (ResultRows, _ row: Int) throws -> SQLValue

    /// Why one row has no value.
    struct Fault: Error, @unchecked Sendable {
        let check: RowCheck
    }

    private let attribute: Owned<Attribute>
    private let entity: String
    private let table: ServerTable
    private let context: StepContext
    private let former: Owned<Attribute>?

    init(for attribute: Owned<Attribute>, ofOld entity: String, in context: StepContext) {
        (self.attribute, self.entity, self.context) = (attribute, entity, context)
        table = context.old[context.plan.old.table(of: entity)]
        former = context.plan.former(of: attribute.path, for: entity)
    }

    private var type: ValueType { attribute.property.type }
    private var alias: ServerSQL { .name(serverName(table.source.name)) }

    /// Asks for the columns that it needs. What it gives is valid, or else throws a `Fault`.
    func reader(selecting selection: inout ColumnSelection) throws -> Reader {
        let value: Reader = try unchecked(selecting: &selection)
        return { rows, row in
            let result: SQLValue = try value(rows, row)
            guard let problem = context.plan.new.index.problem(with: result, for: attribute.property) else {
                return result
            }
            throw fault(problem.explanation)
        }
    }

    private func fault(_ explanation: String) -> Fault {
        Fault(check: context.plan.check(of: attribute.path, "\(attribute.path) \(explanation)"))
    }

    private func unchecked(selecting selection: inout ColumnSelection) throws -> Reader {
        let kept: Reader? = kept(selecting: &selection)
        guard
            let key = context.step.expression(
                for: attribute.property.name, of: context.step.diff.matching.entities.translate(entity))?.key
        else {
            guard let kept, let former else { return { _, _ in initialValue } }
            return attribute.property.replacesNil(of: former.property)
                ? { try kept($0, $1).orIfNull(initialValue) } : kept
        }
        let action: MigrationApplicability.Action = context.step.applicability.action(for: .set(key: key))
        if action == .skip, let kept, let former, !former.property.type.isOptional || type.isOptional { return kept }
        let set: Reader = try value(of: key, replacing: kept, selecting: &selection)
        guard action != .run, let kept, let former else { return set }
        if action == .skip { return { try kept($0, $1).orIfNull(set($0, $1)) } }
        if case .refuseIfChanging(let reason) = action {
            return { rows, row in
                guard try set(rows, row) != kept(rows, row) else { return try kept(rows, row) }
                throw Fault(check: RowCheck(unsureSetting: key, of: attribute.path, in: context.step, reason))
            }
        }
        let present: Int = selection.add(table[context.plan.old.column(of: former.path)], of: alias)
        return {
            [.null, former.property.storedDefault].contains($0.value($1, present)) ? try set($0, $1) : try kept($0, $1)
        }
    }

    private var initialValue: SQLValue {
        switch attribute.property.defaultValue {
        case .now: .real(Date().timeIntervalSinceReferenceDate)
        case .random: .text(UUID().uuidString)
        default: attribute.property.storedDefault ?? .null
        }
    }

    /// The old value in its new form. It is nil if that cannot be kept.
    private func kept(selecting selection: inout ColumnSelection) -> Reader? {
        guard let former, let conversion = context.plan.conversion(from: former.property.type, to: type) else {
            return nil
        }
        let column: Int = selection.add(table[context.plan.old.column(of: former.path)], of: alias)
        let convert: (SQLValue) -> SQLValue? = conversion.rewrites ? conversion.converter() : { $0 }
        return { rows, row in
            guard let value = rows.value(row, column).flatMap(convert) else {
                throw fault("holds a number that its new type cannot hold exactly")
            }
            return value
        }
    }

    private func value(of key: String, replacing kept: Reader?, selecting selection: inout ColumnSelection) throws
        -> Reader
    {
        let given: Reader
        if let literal = try context.literal(for: key) {
            given = { _, _ in literal }
        } else {
            let column: Int = selection.add("(\(try context.sql(for: .set(key: key)))\n)")
            let dates: [Int] =
                type.scalar == .date
                ? table.columns.filter { $0.type == .date }.map { selection.add($0, of: alias) } : []
            given = { rows, row in
                // A date that is one of the row's own keeps its remainder.
                let same: Int? =
                    rows.type(of: column) == .date
                    ? dates.first { rows.bytes(row, $0)?.integer == rows.bytes(row, column)?.integer } : nil
                guard let value = rows.value(row, same ?? column) else {
                    throw fault("is set to a value that is not a \(type.unwrapped.spelling)")
                }
                return value
            }
        }
        let completion: ValueCompletion? =
            type.leaf.scalar == nil ? ValueCompletion(of: attribute, in: context.step) : nil
        return { rows, row in
            let value: SQLValue = stored(try given(rows, row))
            do {
                return try completion?.complete(
                    value, replacing: completion?.keepsFields == true ? kept?(rows, row) ?? .null : .null) ?? value
            } catch let error as StoreError {
                throw MigrationRefusal(failureOf: "an expression", in: context.step, error.message)
            }
        }
    }

    /// A result in the form that its column holds, if it has one. Otherwise it is left for the check to refuse.
    private func stored(_ value: SQLValue) -> SQLValue {
        switch (value, type.scalar) {
        case (.text(let text), nil) where type.isStructured:
            return (try? JSON(parsing: text)).map { .text($0.text) } ?? value
        case (.text(let text), .uuid): return .text(text.uppercased())
        case (.integer(let integer), .string): return .text(String(integer))
        case (.text(let text), .float): return Float(text).map { .real(Double($0)) } ?? value
        case (.real(let real), .float) where Float(real).isFinite: return .real(Double(Float(real)))
        case (.text(let text), .double), (.text(let text), .timeInterval), (.text(let text), .date):
            return Double(text).map(SQLValue.real) ?? value
        case (.integer, .date): return ScalarType.double.exactly(value) ?? value
        case (.real, .decimal) where SQLNumber(value)?.isExact == false: return value
        case (_, let scalar?) where scalar.isNumber: return scalar.exactly(value) ?? value
        default: return value
        }
    }
}

extension SQLValue {
    fileprivate func orIfNull(_ other: @autoclosure () throws -> SQLValue) rethrows -> SQLValue {
        self == .null ? try other() : self
    }
}
