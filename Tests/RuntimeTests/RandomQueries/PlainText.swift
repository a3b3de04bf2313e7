import Foundation
import RuntimeSupport
import SchemaTestSupport

extension SeededGenerator {
    /// Texts that are equal, or nearly so, in each of the ways that a query can ignore. The Korean has too many spellings to list.
    mutating func word() -> String {
        let korean = "서울특별시"
        return pick([
            "", "Öl", "O\u{308}l", "öl", "ol", "Zug", "Éa 2", "e\u{301}a 10", "ea 02", "Kö", "\u{212A}o\u{308}",
            "vi\u{1EC7}t",
            "vie\u{302}\u{323}t", "vi\u{EA}\u{323}t", korean, korean.decomposedStringWithCanonicalMapping,
            "서울" + "특별시".decomposedStringWithCanonicalMapping, "서울",
        ])
    }

    mutating func differences() -> String.Differences { pick([[], .case, .accents, [.case, .accents]]) }
}

// What the runtime's table should give, by way of Swift and Foundation.
extension String {
    func plainlyFolded(_ differences: String.Differences = [.case, .accents]) -> String {
        var scalars = decomposedStringWithCanonicalMapping.unicodeScalars
        if differences.contains(.accents) { scalars.removeAll { $0.properties.generalCategory == .nonspacingMark } }
        return (differences.contains(.case) ? String(scalars).lowercased() : String(scalars))
            .precomposedStringWithCanonicalMapping
    }

    /// With its numbers padded to one width.
    var plainlyNatural: String {
        plainlyFolded().replacing(/[0-9]+/) { String(repeating: "0", count: 9 - $0.output.count) + $0.output }
    }
}
