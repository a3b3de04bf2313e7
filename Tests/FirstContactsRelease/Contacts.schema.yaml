schema: Contacts
entities:
  Person:
    attributes:
      name: String
      phone: String?
      fax: String?
    relationships:
      team: Team?
  Team:
    attributes:
      name: String
    relationships:
      members: [Person]
