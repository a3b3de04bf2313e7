# A Vault could be a placeholder, but there is no value for its serial.
schema: Bank
externalTypes: Serial
structs:
  Plate: { serial: Serial }
entities:
  Branch:
    relationships: { vaults: [Vault] }
  Vault:
    attributes: { plate: Plate }
