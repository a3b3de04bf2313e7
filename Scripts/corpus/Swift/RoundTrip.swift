import RuntimeSupport

@main
enum RoundTrip {
    static func main() throws {
        let writer: ModelContext = try openStore()
        var made: [PersistentObject] = []
        for insert in insertions { insert(writer) }
        // Held, so that what is listed next is what was set, and not what a fetch reads back.
        for listing in listings { made += try listing.objects(writer) }
        try writer.save()
        let reader: ModelContext = try openStore()
        let written: [[PersistentID?: [String]]] = listings.map { $0.list(made) }
        for (listing, expected) in zip(listings, written) {
            let read: [PersistentID?: [String]] = listing.list(try listing.objects(reader))
            guard !read.isEmpty, read == expected else { throw Mismatch(found: "\(read) for \(expected)") }
        }
        print("\(made.count) objects of \(listings.count) entities are saved and read back")
    }
}
