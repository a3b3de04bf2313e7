import Chat
import Foundation
import RuntimeSupport

/// 1,000 channels and 50,000 messages, or a multiple of those. The channels take turns, as they would in a real chat, so
/// one channel's messages lie all over the table.
struct ChatRows {
    let channels: [ChannelRow]
    let messages: [MessageRow]

    init(scale: Int) {
        let count: Int = 1000 * scale
        channels = (0..<count).map { ChannelRow(id: ChatRows.id(-1 - $0), name: "channel-\($0)") }
        messages = (0..<count * 50).map { number in
            let sentAt = Date(timeIntervalSinceReferenceDate: 800_000_000.25 + Double(number))
            return MessageRow(
                id: ChatRows.id(number), text: "Message \(number), about as long as what people really write",
                status: Status.allCases[number % 4], sentAt: sentAt, editedAt: sentAt + Double(number % 60),
                isRead: number.isMultiple(of: 3), replyCount: number % 7, channel: Int64(number % count))
        }
    }

    /// Scattered as random ones are, and the same on each call.
    private static func id(_ number: Int) -> UUID {
        let bits = UInt64(truncatingIfNeeded: number)
        return UUID(
            uuid: unsafeBitCast((bits &* 0x9E37_79B9_7F4A_7C15, ~bits &* 0xD6E8_FEB8_6659_FD93), to: uuid_t.self))
    }

    /// One message in five.
    var wanted: [UUID] { stride(from: 0, to: messages.count, by: 5).map { messages[$0].id } }
}

/// A store with the rows, which is made once. At a scale of 0 it is empty.
private func chatStore(scale: Int) throws -> URL {
    let url: URL = scratch.appending(path: "chat-\(scale).sqlite")
    if FileManager.default.fileExists(atPath: url.path) { return url }
    _ = try ModelContainer(for: ChatSchema.self, at: url)
    _ = try ChatBaseline(database: Database(url)).insert(ChatRows(scale: scale))
    return url
}

private func checksum(_ messages: some Sequence<Message>) -> Int {
    messages.reduce(0) {
        $0
            + MessageRow(
                id: $1.id, text: $1.text, status: $1.status, sentAt: $1.sentAt, editedAt: $1.editedAt,
                isRead: $1.isRead, replyCount: $1.replyCount
            ).checksum
    }
}

extension Comparison<ChatRows> {
    fileprivate init<Input>(
        _ name: String, target: Double, startsEmpty: Bool = false, input: @escaping (ChatRows) -> Input,
        ours: @escaping (ModelContainer, Input) throws -> Int, baseline: @escaping (ChatBaseline, Input) throws -> Int
    ) {
        self.init(
            name: name, target: target, fixture: { try chatStore(scale: startsEmpty ? 0 : $0) },
            ours: { url, rows in
                let (container, input): (ModelContainer, Input) = (
                    try ModelContainer(for: ChatSchema.self, at: url), input(rows)
                )
                return { try ours(container, input) }
            },
            baseline: { database, rows in
                let input: Input = input(rows)
                return { try baseline(ChatBaseline(database: database), input) }
            })
    }
}

private func insert(_ rows: ChatRows, into context: ModelContext) throws {
    let channels: [Channel] = rows.channels.map { Channel(id: $0.id, name: $0.name) }
    for channel in channels { context.insert(channel) }
    for row in rows.messages {
        context.insert(
            Message(
                id: row.id, text: row.text, status: row.status, sentAt: row.sentAt, editedAt: row.editedAt,
                isRead: row.isRead, replyCount: row.replyCount, channel: channels[Int(row.channel)]))
    }
    try context.save()
}

private var comparisons: [Comparison<ChatRows>] {
    [
        Comparison(
            "Insert and save all", target: 1.3, startsEmpty: true, input: \.self,
            ours: { container, rows in
                try insert(rows, into: ModelContext(container))
                return 0
            }, baseline: { try $0.insert($1) }),
        Comparison(
            "Fetch all, and read every attribute", target: 2.5, input: { _ in },
            ours: { container, _ in checksum(try ModelContext(container).fetch(Message.all)) },
            baseline: { baseline, _ in try baseline.fetch() }),
        Comparison(
            "Channels with their messages prefetched", target: 2.5, input: { _ in },
            ours: { container, _ in
                try ModelContext(container).fetch(Channel.all.prefetch(\.messages)).reduce(0) {
                    $0 + $1.name.utf8.count + checksum($1.messages)
                }
            }, baseline: { baseline, _ in try baseline.fetchWithMessages() }),
        Comparison(
            "10,000 look-ups by UUID", target: 1.7, input: \.wanted,
            ours: { container, ids in
                let context = ModelContext(container)
                return try ids.reduce(0) { sum, id in
                    try sum + (context.first(Message.where { $0.id == id }).map { checksum(CollectionOfOne($0)) } ?? 0)
                }
            }, baseline: { try $0.lookUp($1) }),
        Comparison(
            "The last 20 messages of each channel, found by its UUID, in a new context", target: 2.4,
            input: { $0.channels.map(\.id) },
            ours: { container, ids in
                try ids.reduce(0) { sum, id in
                    let query: Query<Message> = Message.where { $0.channel.id == id }.order(by: \.sentAt, .descending)
                    return try sum + checksum(ModelContext(container).fetch(query.limit(20)))
                }
            }, baseline: { try $0.latestMessages(in: $1) }),
        Comparison(
            "Fetch all, change one attribute, save", target: 1.8, input: { _ in },
            ours: { container, _ in
                let context = ModelContext(container)
                let messages: [Message] = try context.fetch(Message.all)
                for message in messages { message.replyCount += 1 }
                try context.save()
                return messages.count
            }, baseline: { baseline, _ in try baseline.update() }),
        Comparison(
            "Fetch the channels, and delete each with its cascade", target: 1.2, input: { _ in },
            ours: { container, _ in
                let context = ModelContext(container)
                let channels: [Channel] = try context.fetch(Channel.all)
                for channel in channels { try context.delete(channel) }
                try context.save()
                return channels.count
            }, baseline: { baseline, _ in try baseline.deleteEach() }),
    ]
}

var chat: Workload<ChatRows> {
    Workload(
        comparisons: comparisons, rows: ChatRows.init,
        contents: [
            "SELECT id || name FROM Channel ORDER BY _id",
            """
            SELECT m.id || text || status || sentAt || editedAt || isRead || replyCount || c.id \
            FROM Message AS m JOIN Channel AS c ON c._id = channel ORDER BY m._id
            """,
        ], clock: processorTime)
}
