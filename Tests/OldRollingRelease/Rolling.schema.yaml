schema: Rolling
access: public
version: 1

entities:
  Project:
    attributes:
      name: String
    relationships:
      tickets: { to: [Ticket], inverse: project, deleteRule: cascade }

  Ticket:
    attributes:
      code: { type: String, unique: true }
      title: String
    relationships:
      project: Project?
