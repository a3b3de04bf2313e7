# Text as people read it, and money, for the tests of searches, reports and pages.
schema: Cafe
enums:
  Course: { cases: [starter, main, dessert], ordered: true }
entities:
  Patron:
    attributes:
      handle: { type: String, unique: true, ignoring: case }
      city: { type: "String?", indexed: true, ignoring: [case, accents] }
  Menu:
    attributes:
      title: { type: String, unique: true }
    relationships:
      dishes: { to: [Dish], inverse: menu, orderBy: name.natural, deleteRule: cascade }
  Dish:
    snapshot: true
    attributes:
      name: String
      course: { type: Course, default: main }
      price: { type: Decimal, default: 0 }
      portions: { type: Int, default: 1 }
      spice: { type: Int8, default: 0 }
      allergens: { type: [String], default: [] }
      editedAt: { type: "Date?", onUpdate: now }
    relationships:
      menu: Menu?
    unique: [[menu, name]]
  Special:
    inherits: Dish
    snapshot: true
    attributes:
      code: { type: "String?", unique: true, ignoring: [case, accents] }
  Bill:
    snapshot: true
    attributes:
      total: Decimal
    relationships:
      patron: { to: Patron, inverse: none }
