schema: Sales
access: package
enums:
  Channel: [shop, web]
entities:
  Product:
    attributes:
      name: { type: String, unique: true, ignoring: [case, accents] }
      category: String
      rank: Int
    relationships:
      lines: { to: [Line], inverse: product, deleteRule: cascade }
  Line:
    snapshot: true
    attributes:
      note: String
      country: String
      channel: Channel
      quantity: Int
      returned: Int?
      weight: Double
      price: Decimal
      soldAt: { type: Date, indexed: true }
    relationships:
      product: Product
