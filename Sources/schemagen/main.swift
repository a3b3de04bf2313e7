import SchemaCLI
