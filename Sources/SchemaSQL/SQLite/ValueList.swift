import SchemagenCSQLite

/// A table-valued function over a bound Swift array. It lets one prepared statement take a list of any length,
/// whatever limit on bound variables SQLite was built with. Only queries use it: a store never refers to it.
///
/// `rowid` is an element's offset, `value` the element, and the hidden column `next` the element after it.
final class ValueList {
    static let name: String = "schemagen_list"
    private static let pointerType: StaticString = "schemagen_list"

    private let values: [SQLValue]
    private let keys: [Int64]

    private init(values: [SQLValue] = [], keys: [Int64] = []) {
        self.values = values
        self.keys = keys
    }

    private struct Cursor {
        var base: sqlite3_vtab_cursor = sqlite3_vtab_cursor()
        var list: Unmanaged<ValueList>?
        var offset: Int = 0
        var count: Int = 0
    }

    static func register(on database: OpaquePointer) -> Int32 { sqlite3_create_module(database, name, module, nil) }

    static func bind(_ binding: SQL.Binding, to statement: OpaquePointer, at position: Int32) -> Int32 {
        let list: ValueList =
            switch binding {
            case .value(let value): ValueList(values: [value])
            case .list(let values): ValueList(values: values)
            case .keys(let keys): ValueList(keys: keys)
            }
        return sqlite3_bind_pointer(statement, position, Unmanaged.passRetained(list).toOpaque(), typeName) { pointer in
            if let pointer { Unmanaged<ValueList>.fromOpaque(pointer).release() }
        }
    }

    private static var typeName: UnsafePointer<CChar> {
        UnsafeRawPointer(pointerType.utf8Start).assumingMemoryBound(to: CChar.self)
    }

    private static func cursor(_ base: UnsafeMutablePointer<sqlite3_vtab_cursor>?) -> UnsafeMutablePointer<Cursor> {
        UnsafeMutableRawPointer(base.unsafelyUnwrapped).assumingMemoryBound(to: Cursor.self)
    }

    nonisolated(unsafe) private static let module: UnsafeMutablePointer<sqlite3_module> = {
        var module: sqlite3_module = sqlite3_module()
        module.xConnect = { database, _, _, _, table, _ in
            table?.pointee = .allocate(capacity: 1)
            table?.pointee?.initialize(to: sqlite3_vtab())
            return sqlite3_declare_vtab(database, "CREATE TABLE x(value, list HIDDEN, next HIDDEN)")
        }
        module.xDisconnect = { table in
            table?.deallocate()
            return SQLITE_OK
        }
        module.xBestIndex = { _, plan in
            guard let plan else { return SQLITE_ERROR }
            for offset in 0..<Int(plan.pointee.nConstraint)
            where plan.pointee.aConstraint[offset].iColumn == 1 && plan.pointee.aConstraint[offset].usable != 0 {
                plan.pointee.aConstraintUsage[offset].argvIndex = 1
                plan.pointee.aConstraintUsage[offset].omit = 1
                plan.pointee.estimatedCost = 10
                plan.pointee.estimatedRows = 10
                return SQLITE_OK
            }
            return SQLITE_CONSTRAINT
        }
        module.xOpen = { _, result in
            let cursor: UnsafeMutablePointer<Cursor> = .allocate(capacity: 1)
            cursor.initialize(to: Cursor())
            result?.pointee = UnsafeMutableRawPointer(cursor).assumingMemoryBound(to: sqlite3_vtab_cursor.self)
            return SQLITE_OK
        }
        module.xClose = { base in
            ValueList.cursor(base).deallocate()
            return SQLITE_OK
        }
        module.xFilter = { base, _, _, _, arguments in
            let list: Unmanaged<ValueList>? = sqlite3_value_pointer(arguments?.pointee, ValueList.typeName)
                .map { Unmanaged.fromOpaque($0) }
            let cursor: UnsafeMutablePointer<Cursor> = ValueList.cursor(base)
            cursor.pointee.list = list
            cursor.pointee.offset = 0
            cursor.pointee.count = list.map { $0.takeUnretainedValue() }.map { $0.values.count + $0.keys.count } ?? 0
            return SQLITE_OK
        }
        module.xNext = { base in
            ValueList.cursor(base).pointee.offset += 1
            return SQLITE_OK
        }
        module.xEof = { base in ValueList.cursor(base).pointee.offset < ValueList.cursor(base).pointee.count ? 0 : 1 }
        module.xColumn = { base, context, column in
            let cursor: Cursor = ValueList.cursor(base).pointee
            let offset: Int = cursor.offset + (column == 0 ? 0 : 1)
            guard offset < cursor.count else { return SQLITE_OK }
            cursor.list?._withUnsafeGuaranteedRef { list in
                if list.keys.isEmpty {
                    list.values[offset].give(to: context)
                } else {
                    sqlite3_result_int64(context, list.keys[offset])
                }
            }
            return SQLITE_OK
        }
        module.xRowid = { base, rowid in
            rowid?.pointee = Int64(ValueList.cursor(base).pointee.offset)
            return SQLITE_OK
        }
        let pointer: UnsafeMutablePointer<sqlite3_module> = .allocate(capacity: 1)
        pointer.initialize(to: module)
        return pointer
    }()
}
