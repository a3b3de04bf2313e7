// Whoever runs SQL reads it with this. It lies in SchemaIR because a store's route depends on what a migration's SQL names.
@_exported import struct SchemaIR.SQLToken
