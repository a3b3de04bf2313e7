schema: Reading

entities:
  Author:
    attributes:
      name: { type: String, unique: true }
    relationships:
      books: { to: [Book], inverse: author, deleteRule: cascade, orderBy: title }

  Book:
    attributes:
      title: { type: String, minLength: 1, unique: true }
      finishedAt: Date?
    relationships:
      author: Author
      tags: { to: [Tag], inverse: books, orderBy: name }

  Tag:
    attributes:
      name: { type: String, unique: true }
    relationships:
      # A tag that a book still has cannot be deleted.
      books: { to: [Book], deleteRule: deny }
