import Foundation
import RuntimeSupport

/// Figures that are known for the Chinook sample database.
@main
enum Chinook {
    static func main() throws {
        let context: ModelContext = try openStore()
        let total: Decimal = try context.fetch(Invoice.all).reduce(0) { $0 + $1.total }
        let artist: Artist? = try context.first(Artist.where { $0.name == "Iron Maiden" })
        let tracks: Int = artist?.albums.reduce(0) { $0 + $1.tracks.count } ?? 0
        let links: Int = try context.fetch(Playlist.all).reduce(0) { $0 + $1.tracks.count }
        let found: String = "invoices total \(total), Iron Maiden has \(tracks) tracks, playlists hold \(links) links"
        guard total == Decimal(string: "2328.60"), tracks == 213, links == 8715 else { throw Mismatch(found: found) }
        print("\(try readAll(in: context)) objects are read; \(found)")
    }
}
