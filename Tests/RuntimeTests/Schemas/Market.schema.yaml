# Bulk updates, stamps, orphans and partial upserts.
schema: Market
enums:
  Grade: [plain, fine]
structs:
  Origin: { country: String }
entities:
  Ware:
    attributes:
      sku: { type: String, unique: true }
      name: { type: String, default: "", maxLength: 20 }
      stock: { type: Int, default: 0, min: 0, max: 1000 }
      small: { type: Int8, default: 0 }
      slot: { type: "Int?", unique: true }
      price: { type: Decimal, default: 0 }
      weight: Double?
      isLow: { type: Bool, default: false }
      grade: { type: Grade, default: plain }
      origin: Origin?
      editedAt: { type: "Date?", onUpdate: now }
    relationships:
      stall: Stall?
      banners: { to: [Banner], inverse: wares, deleteOrphans: true }
  FreshWare:
    inherits: Ware
    attributes:
      checkedAt: { type: "Date?", onUpdate: now }
  Stall:
    attributes:
      name: { type: String, unique: true }
      level: { type: Int, default: 0 }
    relationships:
      wares: { to: [Ware], inverse: stall, orderBy: stock }
      keeper: { to: "Keeper?", inverse: stall }
  Keeper:
    attributes: { name: { type: String, unique: true } }
    relationships: { stall: Stall? }
  Banner:
    attributes: { text: { type: String, unique: true } }
    relationships: { wares: [Ware] }
  Basket:
    attributes:
      number: { type: Int, unique: true }
      remark: { type: String, default: "" }
    relationships:
      rows: { to: [BasketRow], inverse: basket, ordered: true, deleteOrphans: true, maxCount: 5 }
      coupon: { to: "Coupon?", inverse: basket, deleteOrphans: true }
  BasketRow:
    attributes: { quantity: { type: Int, min: 1 } }
    relationships:
      basket: Basket
      ware: { to: "Ware?", inverse: none }
      coupons: { to: [Coupon], inverse: row, deleteRule: cascade }
  Coupon:
    attributes: { code: String }
    relationships:
      basket: Basket?
      row: BasketRow?
