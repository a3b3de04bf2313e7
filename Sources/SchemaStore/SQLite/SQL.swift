import SchemaIR
