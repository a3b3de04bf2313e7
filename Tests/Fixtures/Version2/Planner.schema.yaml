schema: Planner
access: package
mixins:
  Edited:
    attributes:
      editedAt: { type: Date, default: now, onUpdate: now }
entities:
  Checklist:
    uses: [Edited]
    attributes:
      title: String
    relationships:
      steps: { to: [Step], inverse: checklist, ordered: true, deleteRule: cascade, deleteOrphans: true }
      topics: { to: [Topic], inverse: checklists, deleteOrphans: true }
      reminder: { to: "Reminder?", inverse: checklist, deleteOrphans: true }
  Step:
    attributes:
      text: String
      changedAt: { type: "Date?", onUpdate: now }
    relationships:
      checklist: Checklist
  Topic:
    attributes:
      name: { type: String, unique: true }
    relationships:
      checklists: [Checklist]
  Reminder:
    attributes:
      dueAt: Date
    relationships:
      checklist: Checklist
  Member:
    attributes:
      handle: { type: String, unique: true, ignoring: [case, accents] }
