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
      due: { type: "Int?", indexed: true }
    relationships:
      channel: Channel?
      labels: { to: [Label], inverse: messages }
      attachments: { to: [Attachment], inverse: message }
    indexes: [[channel, number], [mood, -number]]
  Poll:
    inherits: Message
    attributes: { choices: { type: Int, indexed: true } }
  Label:
    attributes: { name: { type: String, unique: true } }
    relationships: { messages: { to: [Message], orderBy: votes } }
  Attachment:
    attributes:
      bytes: Data
      title: { type: String, default: "" }
      token: { type: UUID, default: random }
    relationships: { message: Message? }
