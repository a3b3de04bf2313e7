import Foundation
import LabModels
import PostgresSupport

/// Has three writers each try random changes to a league, and says what each one that was saved did.
func compete(at url: String, in namespace: String, rounds: Int) async throws -> Never {
    var configuration = PostgresConfiguration(url, namespace: namespace, poolSize: 3)
    (configuration.busyTimeout, configuration.connectTimeout) = (.seconds(600), .seconds(600))
    (configuration.statementTimeout, configuration.idleTimeout) = (.seconds(600), .seconds(600))
    let container = try ModelContainer(for: LeagueSchema.self, postgres: configuration)
    await withTaskGroup { group in
        for _ in 0..<3 {
            group.addTask {
                for _ in 0..<rounds {
                    do {
                        say(
                            try await Int.random(in: 0..<4) == 0
                                ? container.write(change) : container.withBackgroundContext(change))
                    } catch let error as PersistenceError {
                        say("refused \(error.kind)")
                    } catch {
                        say("refused \(error)")
                    }
                }
            }
        }
    }
    exit(0)
}

@Sendable private func change(in context: ModelContext) throws -> String {
    let clubs = try context.fetch(Club.all.prefetch(\.players))
    guard let club = clubs.randomElement(), let other = clubs.randomElement(),
        let player = club.players.randomElement(),
        let sponsor = try context.fetch(Sponsor.all).randomElement()
    else { return "nothing" }
    let shirt = Int.random(in: 0..<40)
    switch Int.random(in: 0..<20) {
    case 0...2:
        sponsor.paid += 1
        return "paid"
    case 3...5: club.players.insert(Player(shirt: shirt, club: club), at: 0)
    case 6...8: try context.delete(player)
    case 9...11: player.club = other
    case 12: club.players.reverse()
    case 13:
        guard let rival = other.players.first else { return "nothing" }
        (player.shirt, rival.shirt) = (rival.shirt, player.shirt)
    case 14...15:
        if club.sponsors.contains(sponsor) { club.sponsors.remove(sponsor) } else { club.sponsors.append(sponsor) }
    case 16:
        guard let trophy = club.trophies.first else {
            context.insert(Trophy(club: club))
            return "won"
        }
        try context.delete(trophy)
        return "sold"
    case 17:
        guard clubs.count > 2, club !== clubs[0] else { return "nothing" }
        try context.delete(club)
    default:
        guard clubs.count < 4 else { return "nothing" }
        context.insert(Player(shirt: shirt, club: Club()))
    }
    return "changed"
}
