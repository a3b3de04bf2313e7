import SchemaIR

/// The hidden column by which an attribute with `ignoring` is compared, sorted and indexed.
///
/// Other programs cannot make a key, since that takes our table of Unicode. So a row that one of them inserts has none, and a
/// trigger in plain SQL clears the key of a row that one of them edits:
///
/// ```text
/// UPDATE Account SET handle = 'Émile'      handle 'Émile', _handle_key NULL: the row is pending
/// the runtime's next write, or launch      handle 'Émile', _handle_key 'emile'
/// ```
///
/// An index of the pending rows, which is empty most of the time, tells in one step whether there are any.
package struct FoldedKey: Equatable, Sendable {
    /// How the names of these triggers end, as a GLOB pattern.
    package static let triggerPattern: String = "*.clear(*)"

    package let table: String
    /// The attribute's own column.
    package let value: String
    package let folding: TextFolding

    package var column: String { FoldedKey.column(for: value) }
    package var triggerName: String { "\(table).clear(\(column))" }

    package static func column(for value: String) -> String { "_\(value)_key" }

    package var pendingIndex: TableIndex {
        TableIndex(table: table, keys: [SortKey(column), SortKey(value)], isPending: true)
    }

    package var trigger: SQL {
        """
        CREATE TRIGGER \(name: triggerName) AFTER UPDATE OF \(name: value) ON \(name: table) \
        WHEN new.\(name: value) IS NOT old.\(name: value) AND new.\(name: column) IS old.\(name: column) \
        BEGIN UPDATE \(name: table) SET \(name: column) = NULL WHERE \(name: Column.key) = new.\(name: Column.key); END
        """
    }

    /// A query that gives a row if any is pending.
    package var pendingRow: SQL { "SELECT 1 FROM \(pendingRows(setting: "", byIndex: true)) LIMIT 1" }

    /// Gives the pending rows their keys. One whose key is taken stays pending.
    package func filling(byIndex: Bool = true) -> SQL {
        let setting: SQL = " SET \(name: column) = \(folding.key(of: .name(value)))"
        return "UPDATE OR IGNORE \(pendingRows(setting: setting, byIndex: byIndex))"
    }

    private func pendingRows(setting: SQL, byIndex: Bool) -> SQL {
        let index: SQL = byIndex ? " INDEXED BY \(name: pendingIndex.name)" : ""
        return "\(name: table)\(index)\(setting) WHERE \(pendingIndex.condition ?? "")"
    }
}

extension Connection {
    /// Gives the pending rows of some tables their keys, but for those that another program has made duplicates.
    package func fillFoldedKeys(in tables: [Table]) throws {
        for table in tables {
            for key in table.foldedKeys {
                if try value(key.pendingRow) != .null { try execute(key.filling()) }
            }
        }
    }
}
