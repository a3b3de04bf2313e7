schema: Planner
enums:
  Haste:
    ordered: true
    cases: [whenever, soon, at-once: { swiftName: atOnce }]
mixins:
  Tracked:
    doc: Has an identity that other devices share.
    attributes:
      id: { type: String, unique: true, default: { generate: uuid } }
      revision: { type: Int, default: 1, min: 1 }
      labels: { type: [String], default: [] }
      isDirty: { type: Bool, default: false, transient: true }
  Ranked:
    attributes:
      haste: { type: Haste, default: soon }
entities:
  Agenda:
    uses: Tracked
    attributes:
      heading: String
      shareCode: { type: "String?", unique: true, default: { generate: uuid } }
    relationships:
      chores: { to: [Chore], inverse: agenda, orderBy: -haste }
  Chore:
    uses: [Tracked, Ranked]
    attributes: { action: String }
    relationships: { agenda: "Agenda?" }
  Errand:
    inherits: Chore
    attributes: { address: String }
