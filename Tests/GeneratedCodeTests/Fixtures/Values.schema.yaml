# Members that meet what the compiler synthesizes, and names that are a type's too.
schema: Values
access: public
imports: Foundation
externalTypes: [Foundation.Locale, TimeZone]
enums:
  Level: [none, some, Level, rawValue, allCases, hashValue]
structs:
  Counted: { hashValue: Int }
  Hashed: { hashValue: String, hash: Int }
  Maybe: { hashValue: Int? }
  Letter: { from: String }
  Tree: { branches: { type: [Tree], default: [] }, named: "[String: Tree?]?" }
  Place: { zone: TimeZone?, hashValue: Int }
entities:
  Item:
    snapshot: true
    attributes:
      Level: { type: Level?, default: none }
      levels: { type: [Level?], default: [none, nil, some] }
      tree: { type: Tree?, default: { branches: [{}], named: { a: nil, b: {} } } }
      locale: Foundation.Locale?
      description: String
      isDeleted: Bool
      hashValue: Int
    relationships:
      Item: Item?
      clocks: [Clock]
  Clock:
    attributes: { TimeZone: TimeZone, locale: Foundation.Locale }
