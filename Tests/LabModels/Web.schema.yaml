# Every cardinality, rule and order among a few entities, for the model-based test.
schema: Web
access: public
entities:
  Thing:
    abstract: true
    attributes:
      serial: { type: Int, unique: true }
      weight: { type: Int, default: 0 }
      code: { type: "Int?", unique: true }
    relationships:
      friends: { to: [Thing], inverse: friends, ordered: true }
      spouse: { to: "Thing?", inverse: spouse }
      favourite: { to: "Pin?", inverse: none }
      shelf: { to: "Crate?", inverse: shelved }
  Crate:
    inherits: Thing
    relationships:
      shelved: { to: [Thing], ordered: true }
      pins: { to: [Pin], inverse: crate, deleteRule: cascade }
      balls: { to: [Ball], inverse: crate, deleteRule: deny, orderBy: -weight, maxCount: 2 }
      lid: { to: "Ball?", inverse: lidOf, deleteRule: cascade }
      route: { to: [Ball], inverse: stops, ordered: true }
      parts: { to: [Part], inverse: whole, deleteRule: cascade }
      tokens: { to: [Pin], inverse: holder, ordered: true, deleteOrphans: true }
      stickers: { to: [Pin], inverse: none, deleteOrphans: true }
  Ball:
    inherits: Thing
    relationships:
      crate: Crate?
      lidOf: Crate?
      stops: { to: [Crate], ordered: true }
      marks: { to: [Pin], inverse: marked, deleteRule: noAction, silence: no-action }
      watched: { to: [Pin], inverse: none, deleteRule: cascade, silence: cascade-one-way }
      badge: { to: "Pin?", inverse: badgeOf, deleteOrphans: true }
      labels: { to: [Pin], inverse: labelled, orderBy: weight }
  Pin:
    attributes:
      serial: { type: Int, unique: true }
      weight: { type: Int, default: 0 }
      code: { type: "Int?", unique: true }
    relationships:
      crate: Crate?
      holder: Crate?
      badgeOf: Ball?
      marked: Ball?
      labelled: { to: [Ball], deleteRule: deny }
  Part:
    inherits: Thing
    relationships:
      whole: Crate
      anchor: { to: Pin, inverse: none }
