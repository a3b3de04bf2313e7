extension String {
    /// The text with each ASCII mark that is not in `kept` replaced by its code, between `opening` and a semicolon.
    func replacingPunctuation(except kept: String, opening: String) -> String {
        unicodeScalars.map { scalar in
            // XML, and so Graphviz and SVG, cannot hold these even by their codes.
            if scalar.value == 0xFFFE || scalar.value == 0xFFFF { return "\u{FFFD}" }
            let isSafe: Bool =
                !scalar.isASCII || scalar.properties.isAlphabetic || ("0"..."9").contains(scalar)
                || kept.unicodeScalars.contains(scalar)
            return isSafe ? String(scalar) : "\(opening)\(scalar.value);"
        }
        .joined()
    }
}
