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
        try printReports(of: context)
    }

    /// A line for each group, which `programs.py` compares with the `sqlite3` shell's.
    private static func printReports(of context: ModelContext) throws {
        let countries: [(String?, Int, Decimal)] = try context.fetch(
            Invoice.all.group { $0.billingCountry }
                .order(.descending) { $0.sum { $0.total } }
                .select { ($0.key, $0.count, $0.sum { $0.total }) })
        let genres: [(String?, Int, Decimal)] = try context.fetch(
            InvoiceLine.all.group { $0.track.genre.name }
                .order(.descending) { $0.sum { $0.quantity } }
                .select { ($0.key, $0.sum { $0.quantity }, $0.sum { $0.unitPrice * $0.quantity }) })
        for (name, count, revenue) in countries + genres { print("\(name ?? "")|\(count)|\(revenue * 100)") }
    }
}
