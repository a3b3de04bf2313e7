import Foundation
import PostgresTestSupport
import Testing

@Suite(.enabled(if: TestServer.isRunning)) struct ServerImportTests {
    private let project: CommandProject
    private let line = "import STORE -o @/Shop.schema.yaml --name Shop --store @/shop.store"

    init() throws { project = try CommandProject() }

    /// The parts that a text lacks, whatever its spaces and line breaks.
    private func missing(_ parts: [String], in text: String) -> [String] {
        let flat = text.split(whereSeparator: \.isWhitespace).joined(separator: " ")
        return parts.filter { !flat.contains($0) }
    }

    @Test func typesDefaultsAndChecksMap() throws {
        try project.execute(
            """
            CREATE TYPE mood AS ENUM ('sad', 'so-so', 'happy');
            CREATE DOMAIN year AS int NOT NULL DEFAULT 2000 CHECK (VALUE BETWEEN 1900 AND 2100);
            CREATE TABLE things (id serial PRIMARY KEY, mood mood NOT NULL DEFAULT 'sad', moods mood[], born year,
                code varchar(5) CHECK (code IN ('a', 'b')), title varchar(9) NOT NULL CHECK (char_length(title) >= 2),
                price numeric(30, 2) DEFAULT -1.50 CHECK (price >= -2), at timestamp DEFAULT now(), day date, ratio real,
                token uuid DEFAULT gen_random_uuid(), tags text[] NOT NULL DEFAULT '{}', gaps int[], days date[], doc jsonb,
                span interval, bytes bytea, words tsvector, "Title" text, CHECK (id > born - 9999));
            INSERT INTO things VALUES (1, 'so-so', '{happy}', 1999, 'a', 'ab', 1234567890123456789012345678.90, '2001-01-01 00:00:01.5',
                '2001-01-02', 0.5, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"x,y"}', '{1,NULL}', '{2001-01-02}', '{"a": 1e2}',
                '1 day', '\\x00ff', 'a b', 'other');
            CREATE VIEW cheap AS SELECT 1
            """)
        let text = project.run(line)
        #expect(
            missing(["the view 'cheap'", "'words', which is a tsvector", "CHECK (id >", "the type jsonb"], in: text)
                == [], "\(text)")
        let schema = try project.folder.read("Shop.schema.yaml")
        #expect(
            missing(
                [
                    "mood: { type: Mood, default: sad }", "[Mood]?",
                    "born: { type: Int, default: 2000, min: 1900, max: 2100 }", "ThingCode?",
                    "minLength: 2, maxLength: 9", "default: -1.5, min: -2", "default: now", "default: random",
                    "default: []", "[Int?]?", "Float?",
                ], in: schema) == [], "\(schema)")
        #expect(
            try project.rows(
                "SELECT mood, moods, price, at, day, token, tags, gaps, days, doc, span, bytes, title2 FROM Thing",
                in: "shop.store") == [
                    #"'so-so' '["happy"]' '1234567890123456789012345678.9' 1.5 86400.0 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' "#
                        + #"'["x,y"]' '[1,null]' '[86400.0]' '{"a": 100}' 'P1D' x'00ff' 'other'"#
                ])
    }

    @Test func aValueThatNoTypeHoldsMakesItsColumnText() throws {
        try project.execute(
            """
            CREATE TABLE odds (a float8, b timestamptz, c numeric, d int[], e numeric[]);
            INSERT INTO odds VALUES (1.5, '2020-01-01 00:00+02', 1, '{1}', '{1}'), ('NaN', 'infinity', 1e41 + 1, '{{1},{2}}', '{NaN}')
            """)
        #expect(project.run(line).split(separator: "\n").count { $0.contains("it holds PostgreSQL's text") } == 5)
        #expect(
            try project.rows("SELECT a, b, length(c), d, e FROM Odd", in: "shop.store") == [
                "'1.5' '2019-12-31 22:00:00+00' 1 '{1}' '{1}'", "'NaN' 'infinity' 42 '{{1},{2}}' '{NaN}'",
            ])
    }

    @Test func keysLinkTheRowsAndPartitionsMerge() throws {
        try project.execute(
            """
            CREATE TABLE authors (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, email text NOT NULL UNIQUE);
            CREATE TABLE books (isbn text PRIMARY KEY, author_id int NOT NULL REFERENCES authors ON DELETE CASCADE, pages int);
            CREATE INDEX ON books (pages DESC) INCLUDE (isbn);
            CREATE TABLE likes (author_id int REFERENCES authors ON DELETE CASCADE, isbn text REFERENCES books, PRIMARY KEY (author_id, isbn));
            CREATE TABLE sales (n int, book_id text, buyer_id int) PARTITION BY RANGE (n);
            CREATE TABLE early PARTITION OF sales (FOREIGN KEY (book_id) REFERENCES books ON DELETE SET NULL,
                FOREIGN KEY (buyer_id) REFERENCES authors) FOR VALUES FROM (0) TO (10);
            CREATE TABLE late PARTITION OF sales DEFAULT;
            CREATE TRIGGER quiet BEFORE UPDATE ON books FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
            INSERT INTO authors (email) VALUES ('a'), ('b');
            INSERT INTO books VALUES ('y', 1, 10), ('x', 2, 20);
            INSERT INTO likes VALUES (1, 'x');
            INSERT INTO sales VALUES (1, 'x', 1), (11, 'y', 99)
            """)
        let text = project.run(line)
        #expect(
            missing(
                [
                    "from 7 rows: 6 objects and 1 many-to-many link", "the trigger 'quiet'",
                    "(buyer_id), which only some partitions have",
                ], in: text) == [],
            "\(text)")
        let schema = try project.folder.read("Shop.schema.yaml")
        #expect(
            missing(["deleteRule: cascade", "email: { type: String, unique: true }", "-pages"], in: schema) == [],
            "\(schema)")
        #expect(
            try project.rows(
                "SELECT n, isbn, email FROM Sale JOIN Book ON Book._id = book JOIN Author ON Author._id = author ORDER BY n",
                in: "shop.store") == [
                    "1 'x' 'b'", "11 'y' 'a'",
                ])

        let other = try ScratchStore()
        project.run("import STORE -o @/Shop.schema.yaml --name Shop --store URL --to-namespace \(other.namespace.name)")
        #expect(try other.contents() == contents(ofFile: project.folder.path("shop.store")))
        #expect(
            project.run("import URL -o @/Again.schema.yaml --namespace \(other.namespace.name)", status: 1).contains(
                "store already"))
    }

    @Test func aRowThatStopsItIsNamedWithoutItsValues() throws {
        try project.execute(
            """
            CREATE TABLE users (email text PRIMARY KEY);
            CREATE TABLE posts (slug text PRIMARY KEY CHECK (length(slug) >= 11), owner text);
            INSERT INTO posts VALUES ('private-e\u{301}\u{301}', 'private-owner');
            ALTER TABLE posts ADD FOREIGN KEY (owner) REFERENCES users NOT VALID
            """)
        let text = project.run(line, status: 1)
        #expect(
            missing(
                [
                    "posts, where ctid = '(0,1)': owner refers to no row of users",
                    "slug holds a value, which has length 9",
                ], in: text) == [], "\(text)")
        #expect(try FileManager.default.contentsOfDirectory(atPath: project.folder.url.path) == [".git"])
    }
}
