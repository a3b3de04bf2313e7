# Travel as it was before it had sights.
schema: Travel
entities:
  Destination:
    attributes:
      name: String
