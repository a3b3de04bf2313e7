schema: Diary
entities:
  Entry:
    attributes: { text: String }
    relationships:
      photos: { to: [Photo], inverse: entry, deleteRule: cascade }
  Photo:
    relationships: { entry: "Entry?" }
