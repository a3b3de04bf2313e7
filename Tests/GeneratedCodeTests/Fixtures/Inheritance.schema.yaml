# Initializers that do and do not override one another, and identities at every level.
schema: Inheritance
access: package
externalTypes: AppValue
entities:
  Root: { snapshot: true }
  Same: { inherits: Root, snapshot: true }
  Middle: { inherits: Same, abstract: true }
  BelowMiddle: { inherits: Middle }
  Wider: { inherits: Middle, abstract: true, attributes: { size: Int } }
  BelowWider: { inherits: Wider }
  Leaf: { inherits: BelowWider, relationships: { others: [Root] } }
  Passing: { inherits: Root, snapshot: true, attributes: { note: { type: String?, transient: true } } }
  LateID: { inherits: Root, attributes: { id: String } }
  Lonely: { abstract: true, snapshot: true }
  NeedsLonely: { relationships: { lonely: Lonely } }
  OptionalID: { attributes: { id: UUID? } }
  OpaqueID: { snapshot: true, attributes: { id: AppValue } }
  PassingID: { attributes: { id: { type: Int, default: 0, transient: true } } }
  LinkID: { relationships: { id: Root? } }
  ListID: { relationships: { id: [Root] } }
