import SchemaCompiler
import SchemaIR
import SchemaStore

extension DatabaseReader {
    private static let clocks: Set<String> = [
        "CURRENT_TIMESTAMP", "DATETIME('NOW')", "DATETIME()", "UNIXEPOCH()", "UNIXEPOCH('NOW')", "STRFTIME('%S','NOW')",
        "JULIANDAY('NOW')", "STRFTIME('%Y-%M-%D %H:%M:%F','NOW')",
    ]

    mutating func addAttributes(to offset: Int) throws {
        let plan: TablePlan = plans[offset]
        let kept: [Int] = try plan.table.columns.indices.filter { try !plan.isAbsorbed($0, in: connection) }
        plans[offset].scope.expect(kept.map { Words(plan.table.columns[$0].name).lowerCamel })
        for number in kept {
            let column: SourceTable.Column = plan.table.columns[number]
            let wanted: String = Words(column.name).lowerCamel
            let name: String = plans[offset].scope.claimFirst(of: [wanted])
            let place: Place = Place(plan.entity.name, member: name)
            if name != wanted {
                draft.changed(
                    "it is the column \(column.name.quotedForMessage), whose name is taken or not allowed", at: place)
            }
            if column.isGenerated {
                draft.changed("it was a generated column, and now the app has to set it", at: place)
            }
            if plan.references.contains(where: { $0.key.columns.contains(number) }) {
                draft.changed("it is also a part of a foreign key, and the app has to keep the two in step", at: place)
            }
            let scalar: ScalarType = type(of: column, survey: plan.surveys[number], at: place)
            plans[offset].attributeNames[number] = name
            plans[offset].entity.attributes.append(
                Attribute(
                    Naming(name), type: plan.isRequired(number) ? .scalar(scalar) : .optional(.scalar(scalar)),
                    defaultValue: column.typing?.defaultValue
                        ?? column.defaultText.flatMap {
                            defaultValue($0, as: scalar, by: plan.surveys[number], at: place)
                        }))
        }
        if conventions.isRails { stampTimes(of: offset) }
    }

    /// Rails sets these two columns in code.
    private mutating func stampTimes(of offset: Int) {
        let plan: TablePlan = plans[offset]
        for (number, attribute) in plan.entity.attributes.enumerated()
        where attribute.type.scalar == .date && ["createdAt", "updatedAt"].contains(attribute.name) {
            let isUnique: Bool = plan.table.uniqueKeys.joined().contains { plan.attributeNames[$0] == attribute.name }
            plans[offset].entity.attributes[number].defaultValue = attribute.defaultValue ?? .now
            plans[offset].entity.attributes[number].isSetOnUpdate = attribute.name == "updatedAt" && !isUnique
        }
    }

    private mutating func type(of column: SourceTable.Column, survey: ColumnSurvey, at place: Place) -> ScalarType {
        let (type, holdsAll): (ScalarType, Bool) = survey.choice
        let hint: String = survey.dateHint
        if !holdsAll {
            draft.dropped(
                "values that are not of the type \(type.rawValue)" + (survey.misfit.map { "; " + $0 } ?? "") + hint,
                at: place)
        } else if let misfit = survey.misfit {
            draft.changed(
                "it is \(type.rawValue), though declared \(column.declaredType), since \(misfit)\(hint)", at: place)
        }
        if case let conversions = survey.conversions, !conversions.isEmpty {
            draft.changed("it is \(type.rawValue), so \(Spelling.list(conversions, joinedBy: "and"))", at: place)
        }
        return type
    }

    private mutating func defaultValue(_ text: String, as type: ScalarType, by survey: ColumnSurvey, at place: Place)
        -> DefaultValue?
    {
        let definition: SQLDefinition = SQLDefinition(text)
        if type == .date, DatabaseReader.clocks.contains(definition.compact) {
            return .now
        }
        var literal: SQLValue? = definition.literal
        if literal == .null { return nil }
        // The column's affinity makes a number of `DEFAULT '0'`.
        if type.isNumber || type == .bool, let number = literal?.text.flatMap({ DecimalText($0) }) {
            literal = SQLDefinition(number.description).literal
        }
        if let json = literal.flatMap({ survey.convert($0, to: type) }).flatMap(ValueType.scalar(type).json(of:)) {
            return .constant(json)
        }
        let cause: String = literal == nil ? "an expression" : "not a valid \(type.rawValue)"
        draft.dropped("the default \(text), which is \(cause)", at: place)
        return nil
    }
}
