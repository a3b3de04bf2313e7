import Foundation
import SchemaIR
import SchemaTestSupport
import Testing

@testable import SchemaSQL

@Suite struct TextFoldingTests {
    private static let foldings = [[], ["case"], ["accents"], ["case", "accents"]].map(TextFolding.init)

    /// Stores hold keys that this table made. If this fails, put the table back: docs/reference/text.md says how to add one.
    @Test func theTableIsTheOneThatStoresWereWrittenWith() {
        let rows = [
            UnicodeTable.classRows, UnicodeTable.decompositionRows, UnicodeTable.accentRows, UnicodeTable.caseRows,
        ]
        #expect(
            digest(of: rows.joined(separator: "|").replacing("\n", with: " ")) == "3e0c7d0f5e03feeee43661197ca1c004")
    }

    /// `Scripts/unicode/oracle.py` says what Python gives for each scalar, alone and between marks.
    @Test func everyScalarAgreesWithPython() throws {
        let (python, pipe) = (Process(), Pipe())
        python.executableURL = URL(filePath: "/usr/bin/env")
        python.arguments = [
            ProcessInfo.processInfo.environment["SCHEMAGEN_PYTHON"] ?? "python3",
            Repository.path("Scripts/unicode/oracle.py"),
        ]
        python.standardOutput = pipe
        try python.run()
        // A byte that no UTF-8 holds stands between the sample, its decomposition, and its four keys.
        let texts = try #require(try pipe.fileHandleForReading.readToEnd()).split(separator: 0xFF).map {
            String(decoding: $0, as: UTF8.self)
        }
        try #require(texts.count == 6 && texts[0].unicodeScalars.count > 2_200_000)
        let ours = [String(scalars: UnicodeTable.shared.decomposed(texts[0]))] + Self.foldings.map(texts[0].folded)
        for (offset, (own, expected)) in zip(ours, texts.dropFirst()).enumerated()
        where Data(own.utf8) != Data(expected.utf8) {
            let differing = zip(own.utf8.split(separator: 10), expected.utf8.split(separator: 10)).first {
                !$0.elementsEqual($1)
            }
            Issue.record(
                "form \(offset) differs: \(differing.map { [$0, $1].map { Substring($0).unicodeScalars.map(\.value) } } ?? [])"
            )
        }
    }

    /// Dropping a word of `ignoring` is called safe, which it is only if this holds.
    @Test func textsThatAreEqualStaySoWhenMoreIsIgnored() {
        let table = UnicodeTable.shared
        let all = Self.foldings[3]
        for scalar in (table.cases.all + table.accents.all).map(\.key) + table.composites.all.map(\.first) {
            let text = String(scalars: [0x61, scalar])
            #expect(
                Self.foldings.allSatisfy { text.folded($0).folded(all).hasSameBytes(as: text.folded(all)) }, "\(scalar)"
            )
        }
    }

    @Test func spellingsHoldEveryEqualSequenceAndNoOther() throws {
        var random = SeededGenerator(seed: 1)
        let table = UnicodeTable.shared
        let pool: [UInt32] = [
            0x41, 0x4B, 0x65, 0x301, 0x302, 0x308, 0x30A, 0x323, 0x344, 0x1100, 0x1161, 0x11A8, 0xAC00, 0xAC01, 0xF42,
            0xFB7,
        ]
        let composites = table.composites.all.map(\.first)
        let samples =
            composites.map { [$0] }
            + (0..<1500).map { _ in
                (0..<random.number(in: 2...3)).map { _ in random.pick(random.chance(30) ? composites : pool) }
            }
        var listed = 0
        for text in samples.map(String.init(scalars:)) {
            guard let all = Spellings(of: text.folded(.canonical))?.starts(upTo: 10_000).texts else { continue }
            listed += 1
            #expect(
                all.contains(where: text.hasSameBytes) && all.allSatisfy { $0 == text },
                "\(text.unicodeScalars.map(\.value))")
        }
        #expect(listed > samples.count - 50)
    }

    @Test func smallDecimalsGiveWhatTheirTextGives() throws {
        var random = SeededGenerator(seed: 2)
        func number() -> String {
            let digits = (0..<random.number(in: 1...16)).map { _ in String(random.pick([0, 0, 1, 5, 9])) }.joined()
            let point = random.number(in: 0...digits.count - 1)
            return (random.chance(30) ? "-" : "") + digits.dropLast(point) + (point > 0 ? "." : "")
                + digits.suffix(point)
        }
        func text(_ small: SmallDecimal) -> String {
            withUnsafeTemporaryAllocation(of: UInt8.self, capacity: SmallDecimal.textLimit) {
                String(decoding: $0[small.write(to: $0)...], as: UTF8.self)
            }
        }
        var computed = 0
        for _ in 0..<2000 {
            var (first, second) = (number(), number())
            let (left, right) = (try #require(DecimalText(first)), try #require(DecimalText(second)))
            let (a, b) = (first.withUTF8(SmallDecimal.init)!, second.withUTF8(SmallDecimal.init)!)
            for case (let small?, let exact) in [
                (a.adding(b), left + right), (a.adding(b, subtracts: true), left - right),
                (a.multiplied(by: b), left * right),
            ] {
                computed += 1
                #expect(text(small) == exact.description && small.exact == exact && small.decimal == exact.decimal)
            }
        }
        #expect(computed > 4000)
    }
}
