import SchemaStore

extension Field where Value: _StoredScalar {
    /// The stored names of an enum that the app has made `Comparable`, in the app's order.
    static var rankedCases: [SQLValue]? {
        (Value._Unwrapped.self as? any (CaseIterable & Comparable).Type)?.sortedColumnValues
    }

    /// What the field is compared and sorted by.
    var ordinal: Term { Field.rankedCases.map { Term(.rank(term, among: $0)) } ?? term }
}

extension CaseIterable where Self: Comparable {
    fileprivate static var sortedColumnValues: [SQLValue] { allCases.sorted().compactMap { SQLValue(scalar: $0) } }
}
