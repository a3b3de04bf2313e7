import SchemagenCPostgres

/// A libpq connection string. It may hold a password, so no description or reflection of it shows the text.
package struct ServerAddress: Sendable, CustomStringConvertible, CustomReflectable {
    let text: String

    package init(_ text: String) { self.text = text }

    package static func isURL(_ text: String) -> Bool {
        text.hasPrefix("postgres://") || text.hasPrefix("postgresql://")
    }

    /// The user, the hosts and the database, as far as the text names them.
    package var description: String {
        guard let options = try? options() else { return "postgres://(not valid)" }
        let user: String = options["user"].map { $0 + "@" } ?? ""
        let port: String = options["port"].map { ":" + $0 } ?? ""
        return "postgres://\(user)\(options["host"] ?? options["hostaddr"] ?? "")\(port)/\(options["dbname"] ?? "")"
    }

    package var customMirror: Mirror { Mirror(self, children: []) }

    /// What libpq reads in the text. Its own complaints quote the password, so they are not passed on.
    func options() throws -> [String: String] {
        let invalid = StoreError(
            .connectionFailed,
            "the connection string is not valid. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, "
                + "with any of @ / ? # % and spaces in the password percent-encoded")
        guard !hasStrayPassword, !text.utf8.contains(0), let parsed = PQconninfoParse(text, nil) else { throw invalid }
        defer { PQconninfoFree(parsed) }
        var options: [String: String] = [:]
        var option: UnsafeMutablePointer<PQconninfoOption> = parsed
        while let keyword = option.pointee.keyword {
            options[String(cString: keyword)] = option.pointee.val.map { String(cString: $0) }
            option += 1
        }
        // Without `@HOST`, libpq takes the password for the port.
        guard options["port"]?.allSatisfy({ $0.isNumber || $0 == "," }) != false else { throw invalid }
        return options
    }

    /// With a bare `@` or `/` in a password, libpq takes a part of it for the host, the port or the database, and prints that.
    private var hasStrayPassword: Bool {
        guard ServerAddress.isURL(text) else { return false }
        let rest: Substring = text.drop { $0 != "/" }.dropFirst(2)
        let authority: Substring = rest.prefix { $0 != "/" }
        let path: Substring = rest.dropFirst(authority.count).prefix { $0 != "?" }
        return authority.count { $0 == "@" } > 1 || path.contains("@")
    }
}
