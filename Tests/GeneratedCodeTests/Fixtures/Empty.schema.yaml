# Nothing, not even what it imports, is used.
schema: Empty
access: public
imports: Dispatch
externalTypes: DispatchData
