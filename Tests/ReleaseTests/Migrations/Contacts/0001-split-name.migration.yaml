after: null
format: 2

changes:  # For the reader only.
  - conditional: Person.familyName is added as String, with no default for the objects that exist
  - conditional: Person.givenName is added as String, with no default for the objects that exist
  - destructive: Person.name is removed, with its values
  - safe: Person.phoneNumber is renamed from mobile

set:
  Person.givenName: substr(name, 1, instr(name || ' ', ' ') - 1)
  Person.familyName: substr(name, instr(name || ' ', ' ') + 1)
allow:
  - attribute-removed:Person.name
tests:
  - given: INSERT INTO Person (name) VALUES ('Ada King Lovelace'), ('Hypatia')
    query: SELECT givenName, familyName FROM Person ORDER BY _id
    expect: [[Ada, King Lovelace], [Hypatia, ""]]

from: |  # The schema before. Do not edit it.
  {"formatVersion":1,"schema":"Contacts",
  "entities":[
   {"name":"Person","attributes":[{"name":"fax","type":"String?"},{"name":"isFavorite","type":"Bool","default":false},{"name":"mobile","renamedFrom":["phone"],"type":"String?"},{"name":"name","type":"String"}],"relationships":[{"name":"team","destination":"Team","cardinality":"optional","inverse":"members","deleteRule":"nullify"}]},
   {"name":"Team","attributes":[{"name":"name","type":"String"}],"relationships":[{"name":"members","destination":"Person","cardinality":"many","inverse":"team","deleteRule":"nullify"}]}]}
to: |  # The schema after, with a bare name for what stays as it was. Do not edit it.
  {"formatVersion":1,"schema":"Contacts",
  "entities":[
   "Team",
   {"name":"Person","attributes":[{"name":"familyName","type":"String"},{"name":"fax","type":"String?"},{"name":"givenName","type":"String"},{"name":"isFavorite","type":"Bool","default":false},{"name":"phoneNumber","renamedFrom":["phone","mobile"],"type":"String?"}],"relationships":[{"name":"team","destination":"Team","cardinality":"optional","inverse":"members","deleteRule":"nullify"}]}]}
