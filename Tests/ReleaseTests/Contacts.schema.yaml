schema: Contacts
entities:
  Person:
    attributes:
      givenName: String
      familyName: String
      phoneNumber: { type: "String?", renamedFrom: [phone, mobile] }
      isFavorite: { type: Bool, default: false }
    relationships:
      teams: { to: [Team], inverse: members, renamedFrom: team }
  Team:
    attributes:
      name: { type: String, unique: true }
    relationships:
      members: [Person]
