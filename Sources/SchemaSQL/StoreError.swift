/// A failure of the store. The runtime passes it on to apps as a `PersistenceError` of the same kind.
package struct StoreError: Error, CustomStringConvertible {
    package enum Kind: String, CaseIterable, Sendable {
        case notAStore, corruptStore, readOnly, diskFull, busy, cannotOpen, sqlite
        case invalidStoredValue, storeIsNewer, storeIsTooOld, storeWasMigrated, storeWasAltered
        case migrationRequired, migrationRefused, importRefused
        case connectionFailed, timedOut, postgres
    }

    package var kind: Kind
    package var message: String
    package var entity: String?
    package var property: String?
    /// SQLite's extended result code, where the failure was SQLite's.
    package var code: Int32?
    /// The statement that failed. Its bound values are left out, since they may be private.
    package var sql: String?

    package init(
        _ kind: Kind, _ message: String, entity: String? = nil, property: String? = nil, code: Int32? = nil,
        sql: String? = nil
    ) {
        self.kind = kind
        self.message = message
        self.entity = entity
        self.property = property
        self.code = code
        self.sql = sql
    }

    package var description: String { sql.map { "\(message) (in: \($0))" } ?? message }

    /// Whether a statement has more variables, columns or terms than SQLite takes. No result code tells.
    package var isPastLimit: Bool { kind == .sqlite && message.hasPrefix("too many ") }

    // Swift does not import SQLite's extended codes, which are macros of expressions.
    package var isUniqueViolation: Bool { code == 2067 || code == 1555 }
    package var isForeignKeyViolation: Bool { code == 787 }
    package var isConstraintViolation: Bool { code.map { $0 & 0xFF } == 19 }
}
