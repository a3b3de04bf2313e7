import SchemaIR

/// Says in words what the schema asks of a property, for its doc comment and for an editor's hover.
package enum PropertyNotes {
    package static func on(_ attribute: Attribute) -> [String] {
        let update: String =
            "A save that changes this object's row sets it to the time of the save, unless the app set it too."
        let ignored: String? = attribute.ignoring.map {
            "Queries and unique constraints ignore its \($0.words.joined(separator: " and ")). It is kept as typed."
        }
        return limits(of: attribute) + [attribute.isSetOnUpdate ? update : nil, ignored].compactMap { $0 }
    }

    private static func limits(of attribute: Attribute) -> [String] {
        let bounds: Bounds = attribute.bounds
        if bounds.isEmpty { return [] }
        let value: String? =
            attribute.type.scalar == .date
            ? range(bounds.min.map(date), bounds.max.map(date), words: ("no earlier than", "no later than"))
            : range(bounds.min, bounds.max)
        let unit: String =
            switch attribute.type.scalar {
            case .string: "character"
            case .data: "byte"
            default: "element"
            }
        return [value.map { "Must be \($0) when saved." }, size(bounds.minLength, bounds.maxLength, in: unit)]
            .compactMap { $0 }
    }

    package static func on(_ side: Relationship, of owner: Entity) -> [String] {
        let count: String? = size(side.minCount > 0 ? side.minCount : nil, side.maxCount, in: "object")
        let orphans: String =
            side.deletesOrphans
            ? " Saving deletes an object that has left `\(side.swiftName)` and has no other owner." : ""
        return [count, deletion(through: side, of: owner) + orphans].compactMap { $0 }
    }

    /// It reads nothing of the inverse, so that an edit to one entity leaves the code of the others as it is.
    private static func deletion(through side: Relationship, of owner: Entity) -> String {
        let start: String = "Deleting this `\(owner.swiftName)`"
        let held: String = "its `\(side.swiftName)`"
        let them: String = side.isToMany ? "them" : "it"
        switch side.deleteRule {
        case .cascade where side.inverse == nil:
            return "\(start) also deletes \(held), unless another `\(owner.swiftName)` still holds \(them) here."
        case .cascade: return "\(start) also deletes \(held)."
        case .deny: return "\(start) throws if \(held) would be left behind."
        case .nullify where side.deletesOrphans, .noAction where side.deletesOrphans: return "\(start) unlinks \(held)."
        case .noAction where side.inverse != nil:
            return
                "\(start) leaves \(held) to the app. Saving throws while a to-one still points at the deleted object."
        case .nullify, .noAction: return "\(start) unlinks \(held), and does not delete \(them)."
        }
    }

    private static func date(_ seconds: String) -> String { Double(seconds).flatMap(DateText.text) ?? seconds }

    private static func size(_ least: Int?, _ most: Int?, in unit: String) -> String? {
        range(least.map(String.init), most.map(String.init)).map {
            "Must have \($0) \(unit)\((most ?? least) == 1 ? "" : "s") when saved."
        }
    }

    private static func range(
        _ low: String?, _ high: String?, words: (low: String, high: String) = ("at least", "at most")
    )
        -> String?
    {
        if let low, low == high { return "exactly \(low)" }
        let limits: [String] = [low.map { "\(words.low) \($0)" }, high.map { "\(words.high) \($0)" }].compactMap { $0 }
        return limits.isEmpty ? nil : limits.joined(separator: " and ")
    }
}
