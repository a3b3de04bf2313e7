schema: Stockroom
stores: [sqlite, postgres]
version: 1

entities:
  Product:
    attributes:
      name: { type: String, unique: true, minLength: 1, maxLength: 100 }
      stock: { type: Int, default: 0, min: 0 }
    relationships:
      sales: { to: [Sale], inverse: product, deleteRule: deny }

  Sale:
    attributes:
      madeAt: { type: Date, default: now }
    relationships:
      product: Product
