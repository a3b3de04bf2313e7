import SchemagenCSQLite

private final class Callback<Body> {
    var body: Body

    init(_ body: Body) { self.body = body }
}

/// What a connection has defined. SQLite refuses to define a name again while any statement is under way, and an FTS5
/// table can keep one so until the commit. So a second definition only replaces the Swift closure.
final class FunctionTable {
    fileprivate var scalars: [String: Function] = [:]
    var hasDecimals: Bool = false
    var hasText: Bool = false
}

private typealias Function = Callback<([SQLValue]) throws -> SQLValue>
private typealias AggregateMaker = Callback<() -> any Aggregate>
private typealias Test = Callback<(SQLValue) -> Bool>
private typealias TestMaker = Callback<([SQLValue]) -> (SQLValue) -> Bool>
private typealias Collation = Callback<(UnsafeRawBufferPointer, UnsafeRawBufferPointer) -> Int32>

private func release(_ pointer: UnsafeMutableRawPointer?) {
    if let pointer { Unmanaged<AnyObject>.fromOpaque(pointer).release() }
}

/// The state of an aggregate function for one group of rows, or for one window as it moves.
protocol Aggregate: AnyObject {
    func add(_ value: SQLValue, isLeaving: Bool)
    var result: SQLValue { get }
}

/// Gives `body` the aggregate of the present group, which is made at its first use.
private func withAggregate(of context: OpaquePointer?, isLastUse: Bool = false, _ body: (any Aggregate) -> Void) {
    // SQLite fills the space with zeros, and so with nil, at first.
    guard let space = sqlite3_aggregate_context(context, Int32(MemoryLayout<UnsafeRawPointer>.size)) else {
        return sqlite3_result_error_nomem(context)
    }
    let maker: AggregateMaker = Unmanaged.fromOpaque(sqlite3_user_data(context)).takeUnretainedValue()
    let state: Unmanaged<Callback<any Aggregate>> =
        space.load(as: Unmanaged<Callback<any Aggregate>>?.self) ?? .passRetained(Callback(maker.body()))
    space.storeBytes(of: state.toOpaque(), as: UnsafeMutableRawPointer.self)
    body(state.takeUnretainedValue().body)
    if isLastUse { state.release() }
}

// These serve this connection's own statements. A store's definitions never use them, so any tool can open it.
extension Connection {
    /// Defines an SQL function. If `body` throws, the statement fails with the error's description.
    package func addFunction(
        _ name: String, arguments: Int, isDeterministic: Bool = true,
        _ body: @escaping ([SQLValue]) throws -> SQLValue
    ) throws {
        if let defined = functions.scalars[name] {
            defined.body = body
            return
        }
        let function = Function(body)
        let flags: Int32 = SQLITE_UTF8 | (isDeterministic ? SQLITE_DETERMINISTIC : 0)
        try check(
            sqlite3_create_function_v2(
                handle, name, Int32(arguments), flags, Unmanaged.passRetained(function).toOpaque(),
                { context, count, values in
                    let function: Function = Unmanaged.fromOpaque(sqlite3_user_data(context)).takeUnretainedValue()
                    do {
                        try function.body((0..<Int(count)).map { SQLValue(values?[$0]) }).give(to: context)
                    } catch {
                        sqlite3_result_error(context, String(describing: error), -1)
                    }
                }, nil, nil, { release($0) }))
        functions.scalars[name] = function
    }

    /// Defines an aggregate of one argument, which can be a window function too.
    func addAggregate(_ name: String, _ make: @escaping () -> any Aggregate) throws {
        try check(
            sqlite3_create_window_function(
                handle, name, 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                Unmanaged.passRetained(AggregateMaker(make)).toOpaque(),
                { context, _, values in
                    withAggregate(of: context) { $0.add(SQLValue(values?[0]), isLeaving: false) }
                },
                { context in withAggregate(of: context, isLastUse: true) { $0.result.give(to: context) } },
                { context in withAggregate(of: context) { $0.result.give(to: context) } },
                { context, _, values in withAggregate(of: context) { $0.add(SQLValue(values?[0]), isLeaving: true) }
                },
                { release($0) }))
    }

    /// Defines an SQL function that tests its first argument. The others must be constant, and `make` reads them only
    /// once in a run of a statement.
    package func addTest(_ name: String, constants: Int, _ make: @escaping ([SQLValue]) -> (SQLValue) -> Bool) throws {
        try check(
            sqlite3_create_function_v2(
                handle, name, Int32(constants + 1), SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                Unmanaged.passRetained(TestMaker(make)).toOpaque(),
                { context, count, values in
                    let test: Test
                    if let kept = sqlite3_get_auxdata(context, 1) {
                        test = Unmanaged.fromOpaque(kept).takeUnretainedValue()
                    } else {
                        let maker: TestMaker = Unmanaged.fromOpaque(sqlite3_user_data(context)).takeUnretainedValue()
                        test = Test(maker.body((1..<Int(count)).map { SQLValue(values?[$0]) }))
                        sqlite3_set_auxdata(context, 1, Unmanaged.passRetained(test).toOpaque()) { release($0) }
                    }
                    sqlite3_result_int(context, test.body(SQLValue(values?[0])) ? 1 : 0)
                }, nil, nil, { release($0) }))
    }

    func addCollation(_ name: String, _ compare: @escaping (UnsafeRawBufferPointer, UnsafeRawBufferPointer) -> Int32)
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
