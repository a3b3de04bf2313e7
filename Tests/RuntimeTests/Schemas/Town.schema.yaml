# Every kind of value and relationship that a query can follow, for the random queries.
schema: Town
externalTypes: [Siren, Flare]
enums:
  Cadence: [none, daily, weekly]
structs:
  Garden:
    area: { type: Int, default: 5 }
    watering: { type: Cadence, default: daily }
    mowing: Cadence?
    shade: { type: "Double?", default: 0.5 }
entities:
  Resident:
    snapshot: true
    attributes:
      serial: { type: Int, unique: true }
      name: { type: String, default: "" }
      nick: String?
      label: { type: "String?", indexed: true }
      handle: { type: "String?", indexed: true, ignoring: [case, accents] }
      age: { type: "Int?", indexed: true }
      wage: Decimal?
      score: { type: Double, default: 0 }
      isActive: Bool?
      cadence: { type: Cadence, default: none }
      fallback: Cadence?
      garden: Garden?
    relationships:
      home: { to: "House?", inverse: residents }
      partner: { to: "Resident?", inverse: partner }
      mentor: { to: "Resident?", inverse: pupils }
      pupils: [Resident]
      friends: { to: [Resident], inverse: friends }
      idols: { to: [Resident], inverse: none }
    indexes: [[home, age], [isActive, -age], [nick]]
  Minor:
    inherits: Resident
  House:
    attributes:
      serial: { type: Int, unique: true }
      rooms: { type: Int, default: 1 }
    relationships:
      residents: { to: [Resident], ordered: true }
  Station:
    attributes:
      siren: Siren
      spare: Siren?
      rounds: { type: "[String: Cadence]", default: {} }
      plans: { type: "[String: Cadence?]", default: {} }
      first: Flare?
      second: Flare?
