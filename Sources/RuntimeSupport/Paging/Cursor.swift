import SchemaIR
import SchemaStore

/// The place of one object in a query's order.
///
/// Its text is Base64, in the alphabet for URLs, of a JSON list: a digest, the rank, and then the values. The digest covers
/// the rest and the query, so it tells of damage and of another query alike. It is no signature. Whoever makes up a cursor
/// chooses only where in the same query to start.
struct Cursor {
    /// One for each sort key.
    let values: [SQLValue]
    /// The object's place in the order of arrival, which is its key once it is saved.
    let rank: Int64

    /// `query` is what tells the query from every other.
    func text(for query: String) -> String {
        let words: [String] = [String(rank)] + values.map(\.word)
        let json: JSON = .strings([digest(of: JSON.strings([query] + words).text)] + words)
        return Cursor.translate(Data(json.text.utf8).base64EncodedString(), from: "+/", to: "-_")
    }

    /// Leaves out the padding.
    private static func translate(_ text: String, from: String, to: String) -> String {
        let (from, to): ([UInt8], [UInt8]) = (Array(from.utf8), Array(to.utf8))
        var bytes: [UInt8] = []
        for byte in text.utf8 where byte != UInt8(ascii: "=") {
            bytes.append(from.firstIndex(of: byte).map { to[$0] } ?? byte)
        }
        return String(decoding: bytes, as: UTF8.self)
    }
}

extension Cursor {
    /// Nil unless the text is exactly what `text(for:)` gave.
    init?(_ text: String, for query: String) {
        let padding = String(repeating: "=", count: -text.utf8.count & 3)
        guard let data = Data(base64Encoded: Cursor.translate(text, from: "-_", to: "+/") + padding),
            let words = (try? JSON(parsing: String(decoding: data, as: UTF8.self)))?.elements?.compactMap(\.string),
            words.count >= 2, let rank = Int64(words[1])
        else { return nil }
        self.init(values: words.dropFirst(2).map(SQLValue.init(word:)), rank: rank)
        guard self.text(for: query) == text else { return nil }
    }
}

extension SQLValue {
    /// A letter for the type, and then the value, exactly.
    var word: String {
        switch self {
        case .null: "n"
        case .integer(let integer): "i\(integer)"
        case .real(let real): "r\(Int64(bitPattern: real.bitPattern))"
        case .text(let text): "t" + text
        case .blob(let bytes): "b" + Data(bytes).base64EncodedString()
        }
    }

    /// What is no word gives some value with another word.
    fileprivate init(word: String) {
        let rest = String(decoding: word.utf8.dropFirst(), as: UTF8.self)
        self =
            switch word.utf8.first {
            case UInt8(ascii: "i"): .integer(Int64(rest) ?? 0)
            case UInt8(ascii: "r"): .real(Double(bitPattern: UInt64(bitPattern: Int64(rest) ?? 0)))
            case UInt8(ascii: "t"): .text(rest)
            case UInt8(ascii: "b"): .blob(Array(Data(base64Encoded: rest) ?? Data()))
            default: .null
            }
    }
}
