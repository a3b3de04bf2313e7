import Foundation
import LabModels
import PostgresSupport
import PostgresTestSupport
import Testing

/// Twelve writers in four processes change one small league. `SCHEMAGEN_ROUNDS=2000` is a longer run.
@Suite(.enabled(if: TestServer.isRunning), .serialized) struct RivalWriterTests {
    private static let rounds = ProcessInfo.processInfo.environment["SCHEMAGEN_ROUNDS"].flatMap(Int.init) ?? 60

    /// Each finds the rows that break a rule.
    private static let rules = [
        "minCount": "SELECT _id FROM club WHERE NOT EXISTS (SELECT FROM player WHERE club = club._id)",
        "maxCount": """
        SELECT club FROM player GROUP BY 1 HAVING count(*) > 3 UNION ALL SELECT source FROM "Club.sponsors" GROUP BY 1 HAVING count(*) > 2 \
        UNION ALL SELECT target FROM "Club.sponsors" GROUP BY 1 HAVING count(*) > 3
        """,
        "deny": "SELECT _id FROM trophy WHERE club IS NULL",
        "unique": "SELECT shirt FROM player GROUP BY 1 HAVING count(*) > 1",
        "order": """
        SELECT club FROM player GROUP BY 1 HAVING count(DISTINCT _club_position) < count(*) \
        UNION ALL SELECT source FROM "Club.sponsors" GROUP BY 1 HAVING count(DISTINCT source_position) < count(*)
        """,
    ]

    @Test(arguments: StoreKind.servers) func noRuleIsEverBrokenAndNoUpdateIsLost(on kind: StoreKind) throws {
        let store = try league(on: kind)
        let (broken, lines) = try compete(in: store, at: kind.url!)
        #expect(broken == [])
        #expect(try store.container().checkIntegrity() == [])
        let refusals = Set(lines.filter { $0.hasPrefix("refused") }.map { $0.dropFirst(8) })
        #expect(
            refusals.isSubset(of: [
                "conflict", "countViolation", "deleteDenied", "uniqueViolation", "editToMissingObject",
            ]), "\(refusals)")
        #expect(refusals.isSuperset(of: ["conflict", "countViolation"]) && lines.count == 12 * Self.rounds)
        #expect(lines.count { $0 == "changed" } > Self.rounds && lines.contains("paid"))
    }

    @Test func withTheLocksTakenOutRulesAreBroken() throws {
        let locks = [
            "FOR NO KEY UPDATE", "FOR UPDATE OF p", "FOR UPDATE", "FOR KEY SHARE",
            "ON CONFLICT (owner) DO UPDATE SET turns = l.turns + 1",
        ]
        let proxy = try Proxy(to: TestServer.url!, blanking: locks)
        // The races are narrow on a machine with few cores, so each commit takes a little longer, as across a network.
        proxy.decide { statements in
            if statements.last == "COMMIT", !statements[0].hasPrefix("BEGIN") { usleep(3000) }
            return .pass
        }
        var broken: Set<String> = []
        for _ in 0..<20
        where !broken.contains("lost update") || broken.isDisjoint(with: ["minCount", "maxCount", "order"]) {
            let store = try league(on: .postgres)
            try store.tamper("ALTER TABLE _schemagen_lists DROP CONSTRAINT _schemagen_lists_pkey")
            broken.formUnion(try compete(in: store, at: proxy.url).broken)
        }
        #expect(
            broken.contains("lost update") && !broken.isDisjoint(with: ["minCount", "maxCount", "order"]), "\(broken)")
    }

    private func league(on kind: StoreKind) throws -> TestStore {
        let store = try TestStore(LeagueSchema.self, on: kind)
        let clubs = (0..<3).map { _ in Club() }
        for shirt in 0..<6 { _ = Player(shirt: shirt, club: clubs[shirt / 2]) }
        try store.seed(clubs[0], clubs[1], clubs[2], Sponsor(), Sponsor(), Sponsor())
        // Time passes between a save's checks and its commit.
        try store.tamper(
            "CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.002); RETURN NULL; END'"
        )
        try store.tamper(
            "CREATE CONSTRAINT TRIGGER linger AFTER INSERT OR UPDATE ON _schemagen_receipts INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION \(store.server!.namespace.name).linger()"
        )
        return store
    }

    /// Watches the rules for as long as the writers run, since a later save could mend what an earlier one broke.
    private func compete(in store: TestStore, at url: String) throws -> (broken: Set<String>, lines: [String]) {
        let workers = try (0..<4).map { _ in
            try Worker("compete", url, String(Self.rounds), store.server!.namespace.name)
        }
        let (watcher, query) = (
            try store.server!.connect(),
            Self.rules.map { "SELECT '\($0)' WHERE EXISTS (\($1))" }.joined(separator: " UNION ALL ")
        )
        var (broken, isLast): (Set<String>, Bool) = ([], false)
        while !isLast {
            isLast = !workers.contains(where: \.isRunning)
            let found = try watcher.run([.init(.init(raw: query))])[0]
            broken.formUnion(found.indices.compactMap { found.text($0, 0) })
            usleep(2000)
        }
        let lines = try workers.flatMap { try $0.lines() }
        let context = try store.open()
        if try context.sum(\.paid, of: Sponsor.all) != lines.count(where: { $0 == "paid" }) {
            broken.insert("lost update")
        }
        if try context.count(Trophy.all) < lines.count(where: { $0 == "won" }) - lines.count(where: { $0 == "sold" }) {
            broken.insert("lost trophy")
        }
        return (broken, lines)
    }
}
