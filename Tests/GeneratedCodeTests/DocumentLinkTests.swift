import Foundation
import SchemaTestSupport
import Testing

struct DocumentLinkTests {
    /// A page without its code blocks, in which `#` and `[a](b)` mean something else.
    private func prose(of page: URL) throws -> String {
        try String(contentsOf: page, encoding: .utf8).replacing(/(?ms)^ *```.*?^ *```$/, with: "")
    }

    /// The anchors that GitHub gives a page: one for each heading, numbered where they repeat, and each `<a id>`.
    private func anchors(of page: URL) throws -> Set<String> {
        let text = try prose(of: page)
        var anchors = Set(text.matches(of: /<a id="(.+?)">/).map { String($0.1) })
        var uses: [String: Int] = [:]
        for heading in text.matches(of: /(?m)^#+ (.+)$/) {
            let slug = heading.1.lowercased().filter { $0.isLetter || $0.isNumber || " -_".contains($0) }
                .replacing(" ", with: "-")
            anchors.insert(uses[slug].map { "\(slug)-\($0)" } ?? slug)
            uses[slug, default: 0] += 1
        }
        return anchors
    }

    /// The targets of a page's links and images, apart from those with a URL scheme.
    private func links(in page: URL) throws -> [(file: URL, anchor: String?, text: String)] {
        try prose(of: page).replacing(/`[^`\n]*`/, with: "").matches(of: /\]\(([^)#:]*)(?:#([^)]*))?\)/).map { link in
            let file = link.1.isEmpty ? page : page.deletingLastPathComponent().appending(path: link.1).standardized
            return (file, link.2.map(String.init), String(link.0.dropFirst(2).dropLast()))
        }
    }

    private func brokenLinks(in page: URL) throws -> [String] {
        try links(in: page).filter { link in
            guard FileManager.default.fileExists(atPath: link.file.path) else { return true }
            return try link.anchor.map { try !anchors(of: link.file).contains($0) } ?? false
        }.map(\.text)
    }

    @Test(arguments: DocumentPage.paths)
    func everyRelativeLinkResolves(path: String) throws {
        let broken = try brokenLinks(in: Repository.root.appending(path: path))
        #expect(broken == [])
    }

    @Test func theReadmeLinksToEveryPage() throws {
        let linked = Set(try links(in: Repository.root.appending(path: "README.md")).map(\.file.path))
        #expect(Repository.files(in: "docs", suffix: ".md").filter { !linked.contains(Repository.path($0)) } == [])
    }

    @Test func aMissingFileOrAnchorIsCaught() throws {
        let folder = try TemporaryFolder()
        try folder.write(
            "other.md", "# Use `@Model`, twice\n## Twice\n## Twice\n<a id=\"kept\"></a>\n```sh\n# note\n```\n")
        let page = try folder.write(
            "guides/page.md",
            """
            # Here
            [a](../other.md#use-model-twice) [b](../other.md#twice-1) [c](../other.md#kept) [`d`](#here)
            [e](https://example.org/gone#x) `[f](code.md)`
            [g](gone.md) ![h](gone.svg) [i](../other.md#note) [j](#there)
            """)
        #expect(try brokenLinks(in: URL(filePath: page)) == ["gone.md", "gone.svg", "../other.md#note", "#there"])
    }
}
