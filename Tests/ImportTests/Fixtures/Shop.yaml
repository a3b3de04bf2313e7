# Not imported: the view 'admins'
# Changed: integer primary keys are unique attributes here, and nothing numbers new objects. Relationships do
#   not use them, so remove those that the app does not need
schema: Shop

entities:
  # Changed: the Swift name is OrderDetails in place of 'Order Details', since that is not an identifier
  Order Details:
    swiftName: OrderDetails
    attributes:
      lineNo: { type: Int, default: 1 }
      unitPrice: { type: Decimal, default: -0.5 }
      # Not imported: the default random(), which is an expression
      weight: Double?
    relationships:
      order: orders
    unique: [[order, lineNo]]

  # Not imported: COLLATE NOCASE, so text is compared by its bytes
  countries:
    attributes:
      code: { type: String, unique: true }
      name: { type: String, unique: true }
    relationships:
      users: { to: [users], inverse: country, deleteRule: deny }
      usersByVisits: { to: [users], inverse: countries, deleteRule: deny }

  orders:
    attributes:
      year: Int
      number: Int
    relationships:
      orderDetails: { to: [Order Details], inverse: order, deleteRule: cascade }
      buyer: users
      seller: users?
    unique: [[year, number]]

  profiles:
    attributes:
      check: { type: "String?", default: "it's CHECK (x)" }
      photo: { type: "Data?", default: "AP8=" }
    relationships:
      user: { to: users, inverse: profile }

  # Not imported: the unique index 'by_email', which is on an expression
  # Changed: the unique index 'by_token' had a WHERE clause; here it covers all objects and is not unique
  # Not imported: CHECK (EMAIL_ADDRESS LIKE '%@%' AND length(EMAIL_ADDRESS) > 2)
  # Not imported: the trigger 'greet'
  users:
    attributes:
      id: { type: Int, unique: true }
      emailAddress: String
      isAdmin: { type: Bool, default: false }
      joinedAt: { type: "Date?", default: now }
      token: { type: "UUID?", indexed: true }
    relationships:
      ordersByBuyer: { to: [orders], inverse: buyer, deleteRule: deny }
      ordersBySeller: { to: [orders], inverse: seller }
      profile: { to: "profiles?", deleteRule: cascade }
      parent: users?
      children: { to: [users], inverse: parent }
      country: countries?
      followers: { to: [users], inverse: idols }
      idols: [users]
      countries: [countries]
    indexes: [[isAdmin, -joinedAt]]
