import Foundation
import PostgresSupport

/// Usage: stockroom PORT
///
/// It keeps its data at DATABASE_URL if that is set, and otherwise in stockroom.sqlite.
@main
enum Stockroom {
    static func main() async {
        guard CommandLine.arguments.count == 2, let port = UInt16(CommandLine.arguments[1]) else {
            print("usage: stockroom PORT")
            exit(2)
        }
        do {
            let container: ModelContainer = try openStore()
            try await container.runOnce("first-products") { context in
                context.insert(Product(name: "kettle", stock: 10))
                context.insert(Product(name: "teapot", stock: 3))
            }
            try await HTTPServer(port: port).serve(Routes(container: container).respond)
        } catch {
            print("stockroom: \(error)")
            exit(1)
        }
    }

    private static func openStore() throws -> ModelContainer {
        guard let url = ProcessInfo.processInfo.environment["DATABASE_URL"] else {
            return try ModelContainer(for: StockroomSchema.self, at: URL(filePath: "stockroom.sqlite"))
        }
        return try ModelContainer(for: StockroomSchema.self, postgres: PostgresConfiguration(url))
    }
}
