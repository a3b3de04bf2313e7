extension Field where Value: _StoredScalar {
    /// Set for an enum that the app has made `Comparable`.
    static var ranking: [String]? { rankedCases(of: Value._Unwrapped.self) }

    /// What the field is compared and sorted by.
    var ordinal: Term { Field.ranking.map { Term(.rank(term, among: $0)) } ?? term }
}
