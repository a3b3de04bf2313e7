schema: Rolling
access: public
version: 2
minVersion: 1
stores: [sqlite, postgres]

entities:
  Project:
    attributes:
      name: String
    relationships:
      tickets: { to: [Ticket], inverse: project, deleteRule: cascade }

  Ticket:
    attributes:
      code: { type: String, unique: true }
      title: { type: String, indexed: true }
      assignee: String?
      priority: { type: Int, default: 3 }
    relationships:
      project: Project?

  Notice:
    attributes:
      text: String
