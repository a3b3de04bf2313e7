import SchemaCLI
import SchemaCompiler
import SchemaPostgres

/// One copy of a store, between any two of files and servers.
struct StoreTransfer {
    let destination: StoreEnd
    let progress: (MigratorProgress) -> Void

    func run(from source: StoreEnd) throws -> CopySummary {
        do {
            switch source {
            case .file(let connection):
                return try connection.reading { try copy(FileSnapshot(connection)) }
            case .server(let location):
                let store: ServerStore = try ServerStore.all(at: location, ofSchemas: [])[0]
                return try ServerSnapshot.take(of: store.namespace, on: store.connection) { try copy($0) }
            }
        } catch let refusal as StoreCopier.Refusal {
            let lines: [String] = refusal.rows.map { "    " + $0.printable }
            throw Refusal(
                (["nothing was copied. Correct or delete these rows, and try again:"] + lines).joined(separator: "\n"))
        } catch let error as StoreError
            where [.storeWasAltered, .storeIsNewer, .invalidStoredValue].contains(error.kind)
        {
            throw Refusal(error.description.printable)
        }
    }

    private func copy(_ snapshot: any StoreSnapshot) throws -> CopySummary {
        var copier = StoreCopier(snapshot)
        copier.progress = progress
        let leftBehind: [String] = try snapshot.otherTables()
        switch destination {
        case .file(let connection):
            return CopySummary(
                source: snapshot.place, destination: connection.path, rows: try copier.copy(into: connection),
                leftBehind: leftBehind)
        case .server(let location):
            let namespace: Namespace =
                try location.namespace.map(Namespace.init(_:)) ?? Namespace(defaultFor: snapshot.record.schema.name)
            let connection: ServerConnection = try location.connect()
            let place: String = namespace.description(at: connection.address)
            guard try StoreRecord.read(from: namespace, on: connection) == nil else {
                throw Refusal(
                    ("\(place) already exists. If the app has only just created it, stop the app and drop that namespace "
                        + "(DROP SCHEMA … CASCADE). To keep it, choose another with --to-namespace").printable)
            }
            return CopySummary(
                source: snapshot.place, destination: place, rows: try copier.copy(to: namespace, on: connection),
                leftBehind: leftBehind)
        }
    }
}
