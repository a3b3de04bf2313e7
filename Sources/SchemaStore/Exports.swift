// A module of its own, so that the build plugin's tool can try SQL without compiling the migrator.
@_exported import SchemaSQL
