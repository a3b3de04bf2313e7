schema: Login
entities:
  User:
    attributes:
      name: String
