/// A field that can be part of a unique constraint.
protocol KeyField {
    /// The slot, if the field is a property of the queried object itself.
    var ownSlot: Int? { get }
}

extension Field: KeyField {
    var ownSlot: Int? {
        if case .attribute(let path, let slot) = term.kind, path.slots.isEmpty { slot } else { nil }
    }
}

extension Fields: KeyField {
    var ownSlot: Int? { path.slots.count == 1 ? path.slots[0] : nil }
}
