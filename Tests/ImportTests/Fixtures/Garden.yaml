schema: Garden

structs:
  Point:
    x: { type: Float, default: 0.1 }
    y: Float?

entities:
  Bed:
    swiftName: GardenBed
    renamedFrom: Plot
    attributes:
      name: { type: String, minLength: 1, maxLength: 40, unique: true, renamedFrom: [label, title] }
      corner: Point?
      isSelected: { type: Bool, default: false, transient: true }
    relationships:
      plants: { to: [Plant], inverse: bed, deleteRule: cascade, ordered: true, minCount: 1, maxCount: 50 }

  Pest:
    attributes:
      code: { type: UUID, default: "123E4567-E89B-12D3-A456-426614174000", indexed: true }
      guide: { type: "URL?", default: "https://example.com/pests" }
      photo: Data?
    relationships:
      hosts: { to: [Plant], inverse: pests, deleteRule: deny }

  Plant:
    abstract: true
    attributes:
      height: { type: "Double?", default: 0, min: 0, max: 120.5 }
      nicknames: "[String]?"
      note: { type: String, default: "Süß & \"sauer\" #1" }
      price: { type: Decimal, default: 4.5 }
      sownAt: { type: Date, default: 2001-01-02, min: 2001-01-01 }
    relationships:
      bed: Bed
      pests: [Pest]
    indexes: [[bed, -sownAt]]

  Tree:
    inherits: Plant
    attributes:
      harvests: [Date]
      rings: { type: Int16, default: 1 }
      seeds: { type: Int64, default: 0 }
      tag: Int32?
    relationships:
      rootstock: { to: "Tree?", deleteRule: noAction }
    unique: [[bed, tag]]
    indexes: [[rings, height]]
