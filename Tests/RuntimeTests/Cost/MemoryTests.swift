import Foundation
import SchemaTestSupport
import Testing

@testable import RuntimeSupport

/// What a context keeps of the rows that the app has let go.
@Suite struct MemoryTests {
    let store: TestStore

    init() throws { store = try TestStore(ForumSchema.self) }

    @Test func largeValuesAreLetGoAsTheyStreamInAndOut() throws {
        let (count, most) = (48, 32)
        let writer = try store.open()
        let message = Message(number: 0)
        writer.insert(message)
        for number in 0..<count {
            message.attachments.append(Attachment(bytes: Data(repeating: UInt8(number), count: 1 << 20)))
            try writer.save()
            #expect(writer.graph.objects.count <= most)
        }
        #expect(message.attachments[0].bytes == Data(count: 1 << 20))
        let reader = try store.open()
        var firstBytes: [UInt8] = []
        try reader.forEach(Attachment.all) {
            firstBytes.append($0.bytes[0])
            #expect(reader.graph.objects.count <= most)
        }
        for number in 0..<count {
            firstBytes.append(try reader.one(Attachment.all.offset(number)).bytes[0])
            #expect(reader.graph.objects.count <= most)
        }
        #expect(firstBytes == Array(0..<UInt8(count)) + Array(0..<UInt8(count)))
    }

    @Test func rowsThatWereRolledBackAreLetGo() throws {
        let context = try store.open()
        for _ in 0..<20 {
            for number in 0..<500 { context.insert(Message(number: number)) }
            context.rollback()
        }
        #expect(context.graph.objects.count < 3000)
    }

    @Test func anObjectMayBeReleasedOnAnotherThreadWhileItsRowIsFetched() throws {
        let store = try TestStore.forum(messages: 100)
        let context = try store.open()
        let queue = DispatchQueue(label: "releases")
        let kept = try context.one(Message.all)
        for _ in 0..<300 {
            nonisolated(unsafe) let handed = Unmanaged.passRetained(Holder(try context.fetch(Message.all)))
            queue.async { handed.release() }
            let again = try context.fetch(Message.all)
            #expect(again.map(\.number) == Array(0..<100) && again[0] === kept)
            #expect(try zip(again, context.fetch(Message.all)).allSatisfy(===))
        }
        queue.sync {}
    }

    @Test func aUUIDIsStoredAsFoundationWritesIt() {
        var random = SeededGenerator(seed: 1)
        func read(_ text: String) -> UUID? { Array(text.utf8).withUnsafeBufferPointer(UUID.init(stored:)) }
        for _ in 0..<200 {
            let id = UUID(uuid: unsafeBitCast((random.next(), random.next()), to: uuid_t.self))
            #expect(id.storedText == id.uuidString && read(id.uuidString) == id)
            var damaged = Array(id.uuidString.utf8)
            damaged[random.number(in: 0...35)] = random.pick(Array("/:@Gag ".utf8))
            #expect(read(String(decoding: damaged, as: UTF8.self)) == nil && read(id.uuidString + "0") == nil)
        }
    }
}

private final class Holder {
    let messages: [Message]

    init(_ messages: [Message]) { self.messages = messages }
}
