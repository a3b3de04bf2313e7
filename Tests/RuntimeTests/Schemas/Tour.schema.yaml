# Travel, with nullify in place of cascade.
schema: Tour
entities:
  Town:
    attributes: { name: String }
    relationships:
      landmarks: { to: [Landmark], deleteRule: nullify }
  Landmark:
    attributes: { name: String }
