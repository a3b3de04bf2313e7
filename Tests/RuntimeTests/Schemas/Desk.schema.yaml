schema: Desk
enums:
  Urgency: [low, medium, high]
structs:
  Room: { number: Int }
entities:
  Ticket:
    attributes:
      title: String
      urgency: { type: Urgency, default: low }
      rooms: { type: "[String: Room]", default: {} }
      floors: { type: "[String: [Int]]", default: {} }
    relationships:
      stickers: { to: [Sticker], inverse: none, ordered: true }
      mainSticker: { to: "Sticker?", inverse: none }
  Queue:
    relationships:
      tickets: { to: [Ticket], inverse: none, orderBy: -urgency }
  Sticker:
    attributes:
      id: { type: UUID, default: random, unique: true }
      name: { type: String, unique: true }
