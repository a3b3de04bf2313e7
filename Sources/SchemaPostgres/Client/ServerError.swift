import SchemagenCPostgres

/// The server's refusal of a statement. It holds no stored value.
package struct ServerError: Error {
    /// What `_schemagen_refuse` raises.
    static let refusalCode: String = "SG001"

    /// The SQLSTATE.
    package let code: String
    package let constraint: String?
    package let cause: String
    /// What `_schemagen_refuse` was given, if that raised the error.
    package let refusal: Int?
    /// Whether the server has ended the connection with it.
    let isFatal: Bool

    init(_ result: OpaquePointer?) {
        func field(_ letter: Unicode.Scalar) -> String? {
            PQresultErrorField(result, Int32(letter.value)).map { String(cString: $0) }
        }
        let code: String = field("C") ?? "08006"
        (self.code, constraint) = (code, field("n"))
        refusal = code == ServerError.refusalCode ? field("M").flatMap { Int($0) } : nil
        isFatal =
            field("V") == "FATAL" || field("V") == "PANIC" || code.hasPrefix("57P")
            || (code.hasPrefix("08") && field("R") == nil)

        // Many messages quote a value. Those about the SQL's own text, and about the server's state, do not.
        let isAboutSQL: Bool =
            ["42", "0A", "3F"].contains(code.prefix(2))
            && (field("P") != nil || ["42501", "42P07", "42701"].contains(code))
        let isAboutServer: Bool = ["08", "25", "28", "2B", "53", "54", "55", "57"].contains(code.prefix(2))
        if isAboutSQL || isAboutServer, field("W") == nil, let message = field("M") {
            cause = message
        } else {
            let places: [String?] = [constraint.map { "constraint " + $0 }, field("c").map { "column " + $0 }]
            cause = ([ServerError.names[code] ?? "the statement failed"] + places.compactMap { $0 }).joined(
                separator: ", at ")
        }
    }

    private static let names: [String: String] = [
        "0A000": "it is not supported there", "21000": "a subquery gave more than one row",
        "22001": "a text is too long for its type",
        "22003": "a number is out of range", "22007": "a date is not valid", "22008": "a date is out of range",
        "22012": "division by zero", "22023": "an argument is not valid", "22P02": "a value cannot be read as its type",
        "23502": "a required value is null",
        "23503": "a foreign key is broken", "23505": "a unique value is taken", "23514": "a check is broken",
        "23P01": "a unique value is taken", "40001": "another transaction came in between", "40P01": "a deadlock",
        "42601": "its syntax is wrong", "42703": "a column is missing", "42P01": "a table is missing",
        "42883": "a function is missing",
        "55P03": "a lock is taken", "57014": "the statement took too long",
        "P0001": "a trigger or a function raised an error",
    ]

    /// Whether the same transaction may succeed if it is run again.
    package var isContention: Bool { ["40001", "40P01", "55P03"].contains(code) }
    package var isUniqueViolation: Bool { code == "23505" || code == "23P01" }
    package var isForeignKeyViolation: Bool { code == "23503" }
}

/// The connection is gone, and with it whatever the server has answered since the last complete flight.
package struct ConnectionLoss: Error {
    package let cause: String
    /// Whether the server was only silent for too long.
    package var isTimeout: Bool = false
}

extension StoreError {
    /// Any failure of a connection, in the terms that apps and the command line show. Other errors give nil.
    package init?(server error: any Error) {
        switch error {
        case let loss as ConnectionLoss: self.init(loss.isTimeout ? .timedOut : .connectionFailed, loss.cause)
        case let value as UnstorableValue: self.init(.postgres, "a value \(value.explanation)")
        case let refusal as ServerError:
            let kind: Kind =
                switch refusal.code {
                case "25006": .readOnly
                case "53100": .diskFull
                case "57014": .timedOut
                case "XX001", "XX002": .corruptStore
                default: refusal.isContention ? .busy : .postgres
                }
            let hint: String =
                refusal.code == "42501"
                ? ". The role should own the store's namespace and tables, or have CREATE on the database to make them"
                : ""
            self.init(kind, "PostgreSQL: \(refusal.cause) (SQLSTATE \(refusal.code))" + hint)
        default: return nil
        }
    }
}
