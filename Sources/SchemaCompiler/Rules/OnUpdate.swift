import SchemaIR

// `onUpdate: now`. A save must be able to write its own time to the attribute, in any number of rows.
extension SchemaDraft {
    func readOnUpdate(of attribute: AttributeDraft) {
        guard let entry = attribute.keys.entry("onUpdate"), let value = attribute.keys.text("onUpdate") else { return }
        let removal: Remedy = attribute.removing("onUpdate")
        if let type = attribute.type, type.scalar != .date {
            log.report(
                .invalidOnUpdate, "'onUpdate' applies to a Date, but '\(attribute.path)' is \(type.spelling)",
                at: entry.position, fix: "remove 'onUpdate', or write 'type: Date'", remedies: [removal])
        } else if value != "now" {
            log.report(
                .invalidOnUpdate, "'onUpdate' must be now, not \(entry.value.summary)", at: entry.value.position,
                fix: "write 'onUpdate: now', or remove it",
                remedies: [attribute.setting("onUpdate", to: "now"), removal])
        } else if attribute.isTransient {
            log.report(
                .invalidOnUpdate, "transient '\(attribute.path)' is never saved, so 'onUpdate' would never set it",
                at: entry.position, fix: "remove 'onUpdate', or 'transient'",
                remedies: [removal, attribute.removing("transient")])
        } else if let max = attribute.keys.entry("max") {
            log.report(
                .invalidOnUpdate,
                "'\(attribute.path)' takes the time of each save, so once its 'max' has passed no edit could be saved",
                at: max.position, fix: "remove 'max', or 'onUpdate'", remedies: [attribute.removing("max"), removal])
        } else {
            attribute.isSetOnUpdate = true
        }
    }

    /// `position` is where a unique constraint names the attribute.
    func checkOnUpdate(ofUnique attribute: AttributeDraft, at position: SourcePosition) {
        guard attribute.isSetOnUpdate else { return }
        log.report(
            .invalidOnUpdate,
            "'unique' cannot use '\(attribute.path)', since 'onUpdate' gives every row of one save the same time",
            at: position, fix: "take it out of the constraint, or remove 'onUpdate'",
            notes: attribute.position.line == position.line ? [] : [attribute.note("has 'onUpdate'")])
    }
}
