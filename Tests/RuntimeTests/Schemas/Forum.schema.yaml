# Indexed attributes at every distance from a message, for the tests of what queries and loops cost.
schema: Forum
entities:
  Team:
    attributes: { name: { type: String, unique: true } }
    relationships:
      channels: { to: [Channel], inverse: team }
  Channel:
    attributes:
      name: { type: String, unique: true }
      number: { type: Int, indexed: true }
    relationships:
      team: Team?
      messages: { to: [Message], inverse: channel, deleteRule: cascade }
  Message:
    attributes:
      code: { type: "String?", unique: true }
      number: { type: Int, indexed: true }
      mood: { type: Int, default: 0, indexed: true }
      votes: { type: Int, default: 0 }
    relationships:
      channel: Channel?
      labels: { to: [Label], inverse: messages }
      attachments: { to: [Attachment], inverse: message }
    indexes: [[channel, number]]
  Label:
    attributes: { name: { type: String, unique: true } }
    relationships: { messages: [Message] }
  Attachment:
    attributes:
      bytes: Data
      title: { type: String, default: "" }
      token: { type: UUID, default: random }
    relationships: { message: Message? }
