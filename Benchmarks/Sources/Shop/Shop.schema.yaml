schema: Shop
access: package
entities:
  Author:
    attributes:
      name: String
      email: { type: String, unique: true }
    relationships:
      books: { to: [Book], inverse: author, deleteRule: cascade }
  Book:
    attributes:
      title: String
      year: Int
      price: Double
      isInPrint: Bool
      addedAt: Date
    relationships:
      author: Author?
      tags: { to: [Tag], inverse: books }
  Tag:
    attributes: { name: String }
    relationships: { books: [Book] }
  Playlist:
    relationships:
      tracks: { to: [Track], ordered: true }
  Track:
    attributes: { number: Int }
    relationships: { playlist: Playlist? }
