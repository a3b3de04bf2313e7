import SchemaCompiler
import SchemaIR
import SchemaStore

extension DatabaseReader {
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
                    defaultValue: column.defaultText.flatMap { defaultValue($0, as: scalar, at: place) }))
        }
    }

    private mutating func type(of column: SourceTable.Column, survey: ColumnSurvey, at place: Place) -> ScalarType {
        let (type, holdsAll): (ScalarType, Bool) = survey.choice
        if !holdsAll {
            draft.dropped(
                "values that are not of the type \(type.rawValue)" + (survey.misfit.map { "; " + $0 } ?? ""), at: place)
        } else if let misfit = survey.misfit {
            draft.changed("it is \(type.rawValue), though declared \(column.declaredType), since \(misfit)", at: place)
        }
        if case let conversions = survey.conversions, !conversions.isEmpty {
            draft.changed("it is \(type.rawValue), so \(Spelling.list(conversions, joinedBy: "and"))", at: place)
        }
        return type
    }

    private mutating func defaultValue(_ text: String, as type: ScalarType, at place: Place) -> DefaultValue? {
        let definition: SQLDefinition = SQLDefinition(text)
        if type == .date, ["CURRENT_TIMESTAMP", "DATETIME('NOW')", "DATETIME()"].contains(definition.compact) {
            return .now
        }
        var literal: SQLValue? = definition.literal
        if literal == .null { return nil }
        // The column's affinity makes a number of `DEFAULT '0'`.
        if type.isNumber || type == .bool, let number = literal?.text.flatMap({ DecimalText($0) }) {
            literal = SQLDefinition(number.description).literal
        }
        if let json = literal.flatMap(type.importing).flatMap(ValueType.scalar(type).json(of:)) {
            return .constant(json)
        }
        let cause: String = literal == nil ? "an expression" : "not a valid \(type.rawValue)"
        draft.dropped("the default \(text), which is \(cause)", at: place)
        return nil
    }
}
