import PostgresSupport

/// What the server does. Nothing here knows which store it runs on, or how many copies of the server there are.
struct Routes {
    let container: ModelContainer

    func respond(to method: String, path: [String]) async -> Response {
        do {
            if method == "GET", path == ["products"] { return try await listProducts() }
            if method == "POST", path.count == 3, path[0] == "products", path[2] == "sales" {
                return try await sell(path[1])
            }
            return Response(status: 404, text: "no such page")
        } catch let error as PersistenceError where [.connectionFailed, .timedOut, .busy].contains(error.kind) {
            return Response(status: 503, text: "nothing was changed; try again")
        } catch {
            // An error holds no stored value and no password. After `commitUnknown`, the sale may or may not have been made.
            print(error)
            return Response(status: 500, text: "the request failed")
        }
    }

    /// A `read` throws if a relationship could not be loaded, so an outage is never shown as no sales.
    private func listProducts() async throws -> Response {
        let lines: [String] = try await container.read { context in
            try context.fetch(Product.order(by: \.name).select { ($0.name, $0.stock, $0.sales.count) })
                .map { "\($0): \($1) left, \($2) sold" }
        }
        return Response(status: 200, text: lines.joined(separator: "\n"))
    }

    /// A `write` behaves as if it ran alone, so two servers cannot both sell the last one.
    private func sell(_ name: String) async throws -> Response {
        try await container.write { context in
            guard let product = try context.first(Product.where { $0.name == name }) else {
                return Response(status: 404, text: "no such product")
            }
            guard product.stock > 0 else { return Response(status: 409, text: "sold out") }
            product.stock -= 1
            context.insert(Sale(product: product))
            return Response(status: 201, text: "sold")
        }
    }
}
