import SchemaIR

// Writes a mixin as a protocol, which generic code can query as well. An attribute has another slot in each entity, so
// the protocol asks the entity for it:
//
//     protocol Stamped: PersistentModel { var editedAt: Date { get set }; static var _slotOf_editedAt: Int { get } }
//     extension Fields where Model: Stamped { var editedAt: Field<Date> { _field(_modelType._slotOf_editedAt) } }
extension SwiftEmitter {
    mutating func emitProtocol(_ mixin: Mixin) {
        let stored: [Attribute] = mixin.attributes.filter { !$0.isTransient }
        beginBlock(mixin)
        code.line()
        code.doc(mixin.naming.doc)
        code.open("\(access)nonisolated protocol \(SwiftText.name(mixin.swiftName)): RuntimeSupport.PersistentModel {")
        for attribute in mixin.attributes {
            code.doc(attribute.naming.doc, notes: PropertyNotes.on(attribute))
            code.line("var \(SwiftText.name(attribute.swiftName)): \(spelling(of: attribute.type)) { get set }")
        }
        for attribute in stored { code.line("static var \(slotName(of: attribute)): Swift.Int { get }") }
        code.close()
        code.line()
        code.open("nonisolated extension RuntimeSupport.Fields where Model: \(typeName(mixin.swiftName)) {")
        for attribute in stored { emitQueryField(attribute, key: "_modelType.\(slotName(of: attribute))") }
        code.close()
    }

    /// In an entity's class, for the attributes that it has from its mixins.
    mutating func emitSlots(of shared: [Attribute], slots: [String: String]) {
        for attribute in shared where !attribute.isTransient {
            code.line("\(access)static var \(slotName(of: attribute)): Swift.Int { \(slots[attribute.name] ?? "") }")
        }
    }

    private func slotName(of attribute: Attribute) -> String { "_slotOf_\(attribute.swiftName)" }
}
