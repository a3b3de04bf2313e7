schema: Chat
access: package
enums:
  Status: [sending, sent, delivered, failed]
entities:
  Channel:
    attributes:
      id: { type: UUID, unique: true }
      name: String
    relationships:
      messages: { to: [Message], inverse: channel, deleteRule: cascade }
  Message:
    attributes:
      id: { type: UUID, unique: true }
      text: String
      status: Status
      sentAt: Date
      editedAt: Date
      isRead: Bool
      replyCount: Int
    relationships:
      channel: Channel
    indexes: [[channel, sentAt]]
