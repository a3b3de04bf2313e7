# Values that a query compares inside JSON.
schema: Attic
externalTypes: [Labels, Handle, Price, Sizes, Postcode, Reading, Code]
enums:
  Wear: [mint, worn]
structs:
  Lid: { labels: Labels, width: Int }
  Note: { text: String }
entities:
  Trunk:
    attributes:
      number: Int
      labels: Labels?
      handle: Handle?
      sizes: Sizes?
      postcode: Postcode?
      lid: Lid?
      piles: { type: "[Labels]", default: [] }
      shelves: { type: "[String: Labels]", default: {} }
      prices: { type: "[String: Price]", default: {} }
      wear: { type: "[String: Wear]", default: {} }
      slips: { type: "[String: Note?]", default: {} }
      counts: { type: "[String: Int?]", default: {} }
      notes: { type: "[String: Note]", default: {} }
      readings: { type: "[String: Reading]", default: {} }
      rows: { type: "[String: [Int]?]", default: {} }
      codes: { type: "[String: Code]", default: {} }
      lists: { type: "[String: [String]]", default: {} }
