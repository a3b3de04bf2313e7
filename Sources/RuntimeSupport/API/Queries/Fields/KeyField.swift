/// A field that an upsert can name.
protocol KeyField {
    /// The slot, if the field is a property of the queried object itself.
    var ownSlot: Int? { get }
}

extension Field: KeyField {
    var ownSlot: Int? { term.ownSlot }
}

extension StructuredField: KeyField {
    var ownSlot: Int? { term.ownSlot }
}

extension ToManyField: KeyField {
    var ownSlot: Int? { path.slots.isEmpty ? slot : nil }
}

extension Fields: KeyField {
    var ownSlot: Int? { path.slots.count == 1 ? path.slots[0] : nil }
}

extension _Optional: KeyField where Wrapped: KeyField {
    var ownSlot: Int? { _wrapped.ownSlot }
}
