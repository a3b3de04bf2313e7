// Stores on a server have the same schemas, layouts, values and errors as those in files.
@_exported import SchemaIR
@_exported import SchemaStore
