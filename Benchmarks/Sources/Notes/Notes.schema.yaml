schema: Notes
access: package
entities:
  Folder:
    attributes: { name: { type: String, unique: true } }
    relationships:
      plain: { to: [Note], inverse: plainIn }
      sorted: { to: [Note], inverse: sortedIn, orderBy: number }
      placed: { to: [Note], inverse: placedIn, ordered: true }
  Note:
    attributes:
      number: { type: Int, indexed: true }
      votes: { type: Int, default: 0 }
    relationships:
      plainIn: Folder?
      sortedIn: Folder?
      placedIn: Folder?
      topics: { to: [Topic], inverse: none }
  Topic:
    attributes: { name: { type: String, unique: true } }
  Photo:
    attributes: { bytes: Data }
