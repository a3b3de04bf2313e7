import SchemaIR

/// What a source that enforces its types says of a column.
package struct ColumnTyping {
    /// It is not optional. An enum has the source's name for it.
    package var type: ValueType
    package var defaultValue: DefaultValue?
    package var maxLength: Int?
    package var ignoresCase: Bool = false
    /// Why the type is not the obvious one.
    package var change: String?

    package init(_ type: ValueType) { self.type = type }
}

extension SourceTable.Column {
    /// `defaultText` is for messages.
    package init(_ name: String, typing: ColumnTyping, isNotNull: Bool, defaultText: String?, isGenerated: Bool) {
        self.init(
            name: name, declaredType: "", isNotNull: isNotNull, defaultText: defaultText, isGenerated: isGenerated,
            typing: typing)
    }
}
