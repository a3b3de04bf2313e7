# To-manys of all three orders, over the same members.
schema: Deck
entities:
  Deck:
    attributes:
      name: { type: String, minLength: 1, unique: true }
      isOpen: { type: Bool, default: false, transient: true }
      token: { type: UUID, default: random, transient: true }
    relationships:
      placed: { to: [Card], inverse: placedIn, ordered: true, deleteRule: cascade }
      sorted: { to: [Card], inverse: sortedIn, orderBy: [rank, name] }
      plain: { to: [Card], inverse: plainIn }
      spare: { to: "Card?", inverse: none }
  Card:
    attributes:
      name: { type: String, minLength: 1 }
      rank: { type: Int, default: 0 }
      isRead: { type: Bool, default: false }
    relationships:
      placedIn: Deck?
      sortedIn: Deck?
      plainIn: Deck?
      twin: { to: "Card?", inverse: none, deleteRule: cascade, silence: cascade-one-way }
