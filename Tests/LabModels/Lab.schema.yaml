# One of everything that the language has.
schema: Lab
access: public
externalTypes: [Colour]
enums:
  Format: [hardcover, paperback, { ebook: { swiftName: digital } }]
structs:
  Address:
    street: { type: String, minLength: 1 }
    floor: Int?
    rent: Decimal?
    lines: { type: "[String]", default: [] }
entities:
  Sample:
    snapshot: true
    attributes:
      text: { type: String, default: "" }
      flag: { type: Bool, default: false }
      int: { type: Int, default: 0 }
      int8: Int8?
      int16: Int16?
      int32: Int32?
      int64: Int64?
      uint8: UInt8?
      uint16: UInt16?
      uint32: UInt32?
      double: Double?
      float: Float?
      decimal: Decimal?
      interval: TimeInterval?
      date: { type: Date, default: now }
      uuid: { type: UUID, default: random }
      url: URL?
      data: Data?
      note: String?
      maybe: Bool?
      format: { type: Format, default: paperback }
      address: Address?
      numbers: { type: "[Double]", default: [] }
      scores: { type: "[String: Int]", default: { a: 1 } }
      colour: Colour?
      isSelected: { type: Bool, default: true, transient: true }
  Writer:
    attributes:
      name: { type: String, unique: true }
      age: { type: "Int?", min: 0, max: 150 }
    relationships:
      works: { to: [Work], inverse: writer, deleteRule: cascade, orderBy: [-year, title] }
  Work:
    abstract: true
    attributes:
      title: { type: String, minLength: 1, maxLength: 40 }
      year: { type: Int, default: 2000, indexed: true }
    relationships:
      writer: Writer?
      topics: { to: [Topic], inverse: works }
    unique: [[writer, title]]
  Novel:
    inherits: Work
    attributes: { length: { type: Int, default: 100 } }
  Recording:
    inherits: Work
    attributes: { length: { type: TimeInterval, default: 1.5 } }
  Topic:
    attributes:
      name: { type: String, unique: true }
      rank: { type: Int, default: 0 }
    relationships:
      works: [Work]
  Manual:
    attributes:
      id: { type: Int, unique: true }
      isDeleted: { type: Bool, default: false }
      description: { type: String, default: "" }
      hashValue: { type: Int, default: 7 }
      cover: { type: Address, default: { street: Elm } }
      price: { type: Decimal, default: 9.99 }
    relationships:
      chapters: { to: [Chapter], inverse: manual, deleteRule: cascade, ordered: true, minCount: 1, maxCount: 3, silence: min-count-blocks-delete }
  Chapter:
    swiftName: ManualChapter
    attributes: { title: String }
    relationships: { manual: Manual }
  Bookmark:
    relationships:
      manual: { to: Manual, inverse: none }
  Artist:
    relationships:
      albums: { to: [Album], inverse: artist, deleteRule: cascade }
      songs: { to: [Song], inverse: artist, deleteRule: cascade }
  Album:
    relationships:
      artist: Artist?
      songs: { to: [Song], inverse: album, deleteRule: deny }
  Song:
    relationships:
      artist: Artist?
      album: Album?
  Bead:
    attributes: { number: Int }
    relationships:
      next: { to: "Bead?", inverse: previous, deleteRule: cascade }
      previous: Bead?
  Counter:
    attributes:
      value: Int
      label: { type: String, default: "" }
    relationships:
      entries: { to: [Entry], inverse: counter, deleteRule: cascade }
  Entry:
    attributes:
      number: Int
      padding: { type: String, default: "" }
    relationships:
      counter: Counter?
