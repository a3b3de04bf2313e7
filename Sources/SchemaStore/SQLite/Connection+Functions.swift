import SchemaIR
import SchemagenCSQLite

private final class Callback<Body> {
    let body: Body

    init(_ body: Body) { self.body = body }
}

private typealias Function = Callback<([SQLValue]) throws -> SQLValue>
private typealias Collation = Callback<(UnsafeRawBufferPointer, UnsafeRawBufferPointer) -> Int32>

private func release(_ pointer: UnsafeMutableRawPointer?) {
    if let pointer { Unmanaged<AnyObject>.fromOpaque(pointer).release() }
}

// These serve this connection's own statements. A store's definitions never use them, so any tool can open it.
extension Connection {
    /// Defines an SQL function. If `body` throws, the statement fails with the error's description.
    package func addFunction(
        _ name: String, arguments: Int, isDeterministic: Bool = true,
        _ body: @escaping ([SQLValue]) throws -> SQLValue
    ) throws {
        let flags: Int32 = SQLITE_UTF8 | (isDeterministic ? SQLITE_DETERMINISTIC : 0)
        try check(
            sqlite3_create_function_v2(
                handle, name, Int32(arguments), flags, Unmanaged.passRetained(Function(body)).toOpaque(),
                { context, count, values in
                    let function: Function = Unmanaged.fromOpaque(sqlite3_user_data(context)).takeUnretainedValue()
                    do {
                        try function.body((0..<Int(count)).map { SQLValue(values?[$0]) }).give(to: context)
                    } catch {
                        sqlite3_result_error(context, String(describing: error), -1)
                    }
                }, nil, nil, { release($0) }))
    }

    /// Defines `schemagen_decimal`, which orders stored Decimals as numbers.
    package func addDecimalCollation() throws {
        try addCollation("schemagen_decimal") { left, right in
            switch (DecimalText(utf8: left), DecimalText(utf8: right)) {
            case (let left?, let right?): left == right ? 0 : left < right ? -1 : 1
            case (let left, let right): (left == nil ? 0 : 1) - (right == nil ? 0 : 1)
            }
        }
    }

    package func addCollation(
        _ name: String, _ compare: @escaping (UnsafeRawBufferPointer, UnsafeRawBufferPointer) -> Int32
    )
        throws
    {
        try check(
            sqlite3_create_collation_v2(
                handle, name, SQLITE_UTF8, Unmanaged.passRetained(Collation(compare)).toOpaque(),
                { pointer, leftCount, left, rightCount, right in
                    let collation: Collation = Unmanaged.fromOpaque(pointer.unsafelyUnwrapped).takeUnretainedValue()
                    return collation.body(
                        UnsafeRawBufferPointer(start: left, count: Int(leftCount)),
                        UnsafeRawBufferPointer(start: right, count: Int(rightCount)))
                }, { release($0) }))
    }
}
