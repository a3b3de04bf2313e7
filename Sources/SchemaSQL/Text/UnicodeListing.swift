/// The `UnicodeTable` as text, for a database server that has to fold by it.
package struct UnicodeListing {
    /// Each mark's combining class.
    package let classes: [(scalar: String, value: String)]
    /// What takes a scalar's place, in decomposed text.
    package let accents: [(scalar: String, value: String)]
    package let cases: [(scalar: String, value: String)]
    /// The scalars of the first supplementary plane that have parts.
    package let supplementaryComposites: String

    package init() {
        func replacements(_ rows: UnicodeTable.Rows) -> [(scalar: String, value: String)] {
            rows.all.map {
                (String(scalars: [$0.key]), String(scalars: [$0.first, $0.second, $0.third].filter { $0 != 0 }))
            }
        }
        let table: UnicodeTable = .shared
        classes = table.classes.all.map { (String(scalars: [$0.key]), String($0.first)) }
        (accents, cases) = (replacements(table.accents), replacements(table.cases))
        supplementaryComposites = String(scalars: table.composites.all.map(\.first).filter { $0 >> 16 == 1 })
    }
}
