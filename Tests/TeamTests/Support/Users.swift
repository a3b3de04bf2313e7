import Foundation
import SchemaIR
import SchemaStore
import SchemaTestSupport
import SchemaTools
import SchemagenCSQLite

/// A release that has reached users.
struct Release {
    let name: String
    /// A copy of the project as it was.
    let path: String
    let history: SchemaHistory
    /// The names of all the releases that it comes after.
    let earlier: Set<String>
    /// The `Entity.relationship` cascades whose objects a migration says to keep, or deals with in SQL.
    var spared: Set<String> = []
}

/// The users of every release, who each install some of the later ones and skip the others.
///
/// All routes to a release must end alike, so one store for each first release can stand for them all from there on. Taking
/// each of those to a new release therefore tries every route.
struct Users {
    private struct Store {
        let connection: Connection
        /// The release that made it, and the one that it is at.
        let first: String
        let release: Release
    }

    private let seed: Int
    private var stores: [Store] = []

    init(seed: Int) { self.seed = seed }

    /// How many objects there are in all the stores, and how many stores.
    var size: (stores: Int, objects: Int) {
        get throws {
            (stores.count, try stores.map { try Users.contents(of: $0.connection, at: $0.release).count }.reduce(0, +))
        }
    }

    /// Says what harm the release does, or else lets users take it.
    mutating func harm(of release: Release) throws -> String? {
        var arrived: [String: (store: Store, contents: [Int64: StoreContents.Object], via: String)] = [:]
        for store in stores where release.earlier.contains(store.release.name) {
            let connection = try Users.copy(store.connection)
            let route = "a store of \(store.first), last opened by \(store.release.name),"
            do {
                try Migrator(connection, to: release.history).run()
            } catch let error as StoreError {
                return "\(route) is refused by \(release.name): \(error)"
            }
            let contents = try Users.contents(of: connection, at: release)
            if let orphan = try orphan(of: store, among: contents, in: release) {
                return "\(route) keeps \(orphan) with no owner"
            }
            guard let other = arrived[store.first] else {
                arrived[store.first] = (
                    Store(connection: connection, first: store.first, release: release), contents, store.release.name
                )
                continue
            }
            if let key = Set(contents.keys).union(other.contents.keys).sorted().first(where: {
                contents[$0] != other.contents[$0]
            }) {
                return
                    "\(route) has \(contents[key] as Any) in \(release.name), and by way of \(other.via) has \(other.contents[key] as Any)"
            }
        }
        stores += arrived.sorted { $0.key < $1.key }.map(\.value.store)
        let own = try UserRows.store(of: release.history, seed: seed &* 1000 &+ stores.count)
        stores.append(Store(connection: own, first: release.name, release: release))
        return nil
    }

    /// An object that outlives its owner, though nobody decided so.
    private func orphan(of store: Store, among contents: [Int64: StoreContents.Object], in release: Release) throws
        -> String?
    {
        guard release.earlier.isSubset(of: store.release.earlier.union([store.release.name])) else { return nil }
        let matching = SchemaMatching(from: store.release.history.schema, to: release.history.schema)
        for object in try Users.contents(of: store.connection, at: store.release).values
        where matching.entities.newNames[object.entity] == nil {
            for side in matching.old.relationships(of: object.entity).map(\.property)
            where side.deleteRule == .cascade && side.inverse != nil {
                let key = "\(object.entity).\(side.name)"
                if !release.spared.contains(key),
                    object.links[side.name]?.contains(where: { contents[$0] != nil }) == true
                {
                    return key
                }
            }
        }
        return nil
    }

    /// A copy on a device whose SQLite has no `unixepoch`.
    private static func copy(_ original: Connection) throws -> Connection {
        let copy = try Connection(memoryNamed: UUID().uuidString)
        let backup = sqlite3_backup_init(copy.handle, "main", original.handle, "main")
        sqlite3_backup_step(backup, -1)
        try copy.check(sqlite3_backup_finish(backup))
        try copy.addFunction("unixepoch", arguments: 1) { _ in throw StoreError(.sqlite, "no such function: unixepoch")
        }
        return copy
    }

    /// With a mark in the place of each date and UUID that a default made up.
    private static func contents(of connection: Connection, at release: Release) throws -> [Int64: StoreContents.Object]
    {
        let layout = StoreLayout(release.history.schema)
        let now = Date().timeIntervalSinceReferenceDate
        func masked(_ json: JSON) -> JSON {
            switch json {
            case .number(let digits):
                Double(digits).map { abs($0 - now) < 1e5 } == true
                    ? .string("now") : .number(DecimalText(digits)?.description ?? digits)
            case .string(let text):
                UUID(uuidString: text) != nil && text.utf8.dropFirst(14).first == 0x34 ? .string("random") : json
            case .array(let elements): .array(elements.map(masked))
            case .object(let members):
                .object(members.map { JSON.Member($0.key, masked($0.value)) }.sorted { $0.key < $1.key })
            default: json
            }
        }
        return try StoreContents(of: connection, layout: layout).objects.mapValues { original in
            var object = original
            for attribute in layout.index.storedAttributes(of: object.entity).map(\.property)
            where attribute.type.isStructured || [.date, .uuid].contains(attribute.type.scalar) {
                if let json = object.values[attribute.name].flatMap(attribute.type.json(of:)) {
                    object.values[attribute.name] = .text(masked(json).text)
                }
            }
            return object
        }
    }
}
