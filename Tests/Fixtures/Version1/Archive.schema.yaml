schema: Archive
access: package
enums:
  Kind: [common, rare]
structs:
  Place:
    city: String
    floor: Int?
    since: Date
entities:
  Shelf:
    snapshot: true
    attributes:
      code: { type: UUID, default: random, unique: true }
      place: Place
      counts: "[String: Int]"
      isSelected: { type: Bool, default: false, transient: true }
    relationships:
      items: { to: [Item], inverse: shelf, ordered: true, deleteRule: cascade }
      featured: { to: "Item?", inverse: featuredOn }
  Item:
    abstract: true
    attributes:
      title: String
      price: { type: Decimal, min: 0 }
      kind: { type: Kind, default: common }
      addedAt: { type: Date, default: now, indexed: true }
    relationships:
      shelf: Shelf?
      featuredOn: Shelf?
      related: { to: [Item], inverse: related }
  Volume:
    inherits: Item
    attributes:
      cover: Data?
      pages: Int
  Film:
    inherits: Item
    attributes:
      link: URL?
      minutes: Float
