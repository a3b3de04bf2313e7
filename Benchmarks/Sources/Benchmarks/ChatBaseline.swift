import Chat
import Foundation
import SchemagenCSQLite

struct ChannelRow {
    var key: Int64 = 0
    var id: UUID
    var name: String
    var messages: [MessageRow] = []
}

struct MessageRow {
    var key: Int64 = 0
    var id: UUID
    var text: String
    var status: Status
    var sentAt: Date
    var editedAt: Date
    var isRead: Bool
    var replyCount: Int
    /// The channel's key, or before the insert its offset.
    var channel: Int64 = 0

    var checksum: Int {
        Int(id.uuid.15) + text.utf8.count + (status == .sent ? 1 : 0) + Int(editedAt.timeIntervalSince(sentAt))
            + (isRead ? 1 : 0) + replyCount
    }
}

/// Each piece of work on the chat schema as an expert would write it by hand. Each returns a checksum of what it read.
struct ChatBaseline {
    private static let columns: String = "m._id, m.id, text, status, sentAt, editedAt, isRead, replyCount, channel"

    let database: Database

    func insert(_ chat: ChatRows) throws -> Int {
        let addChannel: OpaquePointer? = try database.prepare("INSERT INTO Channel (id, name) VALUES (?, ?)")
        let addMessage: OpaquePointer? = try database.prepare(
            """
            INSERT INTO Message (id, text, status, sentAt, editedAt, isRead, replyCount, channel) \
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)
            """)
        try database.execute("BEGIN IMMEDIATE")
        let keys: [Int64] = try chat.channels.map { channel in
            bind(channel.id.uuidString, to: addChannel, at: 1)
            bind(channel.name, to: addChannel, at: 2)
            try database.run(addChannel)
            return database.lastKey
        }
        for message in chat.messages {
            bind(message.id.uuidString, to: addMessage, at: 1)
            bind(message.text, to: addMessage, at: 2)
            bind(message.status.rawValue, to: addMessage, at: 3)
            sqlite3_bind_double(addMessage, 4, message.sentAt.timeIntervalSinceReferenceDate)
            sqlite3_bind_double(addMessage, 5, message.editedAt.timeIntervalSinceReferenceDate)
            sqlite3_bind_int64(addMessage, 6, message.isRead ? 1 : 0)
            sqlite3_bind_int64(addMessage, 7, Int64(message.replyCount))
            sqlite3_bind_int64(addMessage, 8, keys[Int(message.channel)])
            try database.run(addMessage)
        }
        try database.execute("COMMIT")
        return 0
    }

    func fetch() throws -> Int { try allMessages().reduce(0) { $0 + $1.checksum } }

    func fetchWithMessages() throws -> Int {
        try database.execute("BEGIN")
        var channels: [ChannelRow] = try allChannels()
        let offsets: [Int64: Int] = Dictionary(uniqueKeysWithValues: zip(channels.map(\.key), channels.indices))
        try messages(database.prepare("SELECT \(ChatBaseline.columns) FROM Message AS m ORDER BY _id")) { message in
            if let offset = offsets[message.channel] { channels[offset].messages.append(message) }
        }
        try database.execute("COMMIT")
        return channels.reduce(0) { $1.messages.reduce($0 + $1.name.utf8.count) { $0 + $1.checksum } }
    }

    func lookUp(_ ids: [UUID]) throws -> Int {
        try checksum(for: ids, "SELECT \(ChatBaseline.columns) FROM Message AS m WHERE id = ?")
    }

    func latestMessages(in channels: [UUID]) throws -> Int {
        try checksum(
            for: channels,
            """
            SELECT \(ChatBaseline.columns) FROM Channel AS c JOIN Message AS m ON m.channel = c._id WHERE c.id = ? \
            ORDER BY sentAt DESC LIMIT 20
            """)
    }

    func update() throws -> Int {
        let messages: [MessageRow] = try allMessages()
        let update: OpaquePointer? = try database.prepare("UPDATE Message SET replyCount = ? WHERE _id = ?")
        try database.execute("BEGIN IMMEDIATE")
        for message in messages {
            sqlite3_bind_int64(update, 1, Int64(message.replyCount + 1))
            sqlite3_bind_int64(update, 2, message.key)
            try database.run(update)
        }
        try database.execute("COMMIT")
        return messages.count
    }

    func deleteEach() throws -> Int {
        let channels: [ChannelRow] = try allChannels()
        let deletes: [OpaquePointer?] = try ["Message WHERE channel", "Channel WHERE _id"].map {
            try database.prepare("DELETE FROM \($0) = ?")
        }
        try database.execute("BEGIN IMMEDIATE")
        for channel in channels {
            for delete in deletes {
                sqlite3_bind_int64(delete, 1, channel.key)
                try database.run(delete)
            }
        }
        try database.execute("COMMIT")
        return channels.count
    }

    private func checksum(for ids: [UUID], _ sql: String) throws -> Int {
        let select: OpaquePointer? = try database.prepare(sql)
        var checksum: Int = 0
        for id in ids {
            var found: [MessageRow] = []
            bind(id.uuidString, to: select, at: 1)
            try messages(select) { found.append($0) }
            checksum = found.reduce(checksum) { $0 + $1.checksum }
        }
        return checksum
    }

    private func allChannels() throws -> [ChannelRow] {
        let select: OpaquePointer? = try database.prepare("SELECT _id, id, name FROM Channel ORDER BY _id")
        var rows: [ChannelRow] = []
        while sqlite3_step(select) == SQLITE_ROW {
            guard let id = uuid(select, 1) else { throw Failure("a channel cannot be read") }
            rows.append(ChannelRow(key: sqlite3_column_int64(select, 0), id: id, name: text(select, 2)))
        }
        return rows
    }

    private func allMessages() throws -> [MessageRow] {
        var rows: [MessageRow] = []
        try messages(database.prepare("SELECT \(ChatBaseline.columns) FROM Message AS m ORDER BY _id")) {
            rows.append($0)
        }
        return rows
    }

    private func messages(_ select: OpaquePointer?, _ body: (MessageRow) -> Void) throws {
        defer { sqlite3_reset(select) }
        while sqlite3_step(select) == SQLITE_ROW {
            guard let id = uuid(select, 1), let status = Status(rawValue: text(select, 3)) else {
                throw Failure("a message cannot be read")
            }
            body(
                MessageRow(
                    key: sqlite3_column_int64(select, 0), id: id, text: text(select, 2), status: status,
                    sentAt: Date(timeIntervalSinceReferenceDate: sqlite3_column_double(select, 4)),
                    editedAt: Date(timeIntervalSinceReferenceDate: sqlite3_column_double(select, 5)),
                    isRead: sqlite3_column_int64(select, 6) != 0, replyCount: Int(sqlite3_column_int64(select, 7)),
                    channel: sqlite3_column_int64(select, 8)))
        }
    }

    /// `UUID(uuidString:)` would take longer than all the rest of a row, and so flatter the models.
    private func uuid(_ select: OpaquePointer?, _ column: Int32) -> UUID? {
        guard var digit = sqlite3_column_text(select, column), sqlite3_column_bytes(select, column) == 36 else {
            return nil
        }
        func nibble(_ digit: UInt8) -> UInt8 { (digit & 15) &+ (digit >> 6) &* 9 }
        var value: uuid_t = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
        withUnsafeMutableBytes(of: &value) { bytes in
            for offset in 0..<16 {
                if digit[0] == UInt8(ascii: "-") { digit += 1 }
                bytes[offset] = nibble(digit[0]) << 4 | nibble(digit[1])
                digit += 2
            }
        }
        return UUID(uuid: value)
    }
}
