schema: Shelf

entities:
  Book:
    attributes:
      title: { type: String, minLength: 1 }
      author: { type: String, default: "" }
      editedAt: { type: Date, default: now, onUpdate: now }
    relationships:
      # A note that is taken out of its book is deleted.
      notes: { to: [Note], inverse: book, deleteRule: cascade, deleteOrphans: true }

  Note:
    attributes:
      text: { type: String, default: "", maxLength: 280 }
    relationships:
      book: Book?
