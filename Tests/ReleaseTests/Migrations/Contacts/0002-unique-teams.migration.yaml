after: split-name
format: 2

changes:  # For the reader only.
  - destructive: Person.fax is removed, with its values
  - conditional: Team(name) must be unique

repair:
  # The members of each duplicate join the oldest team of its name.
  - |
    INSERT OR IGNORE INTO "Person.teams" (source, target)
    SELECT source, (SELECT min(_id) FROM Team AS same WHERE same.name = Team.name)
    FROM "Person.teams" JOIN Team ON Team._id = target
  - DELETE FROM "Person.teams" WHERE target NOT IN (SELECT min(_id) FROM Team GROUP BY name)
  - DELETE FROM Team WHERE _id NOT IN (SELECT min(_id) FROM Team GROUP BY name)
allow:
  - attribute-removed:Person.fax

from: |  # The schema before. Do not edit it.
  {"formatVersion":1,"schema":"Contacts",
  "entities":[
   {"name":"Person","attributes":[{"name":"familyName","type":"String"},{"name":"fax","type":"String?"},{"name":"givenName","type":"String"},{"name":"isFavorite","type":"Bool","default":false},{"name":"phoneNumber","renamedFrom":["phone","mobile"],"type":"String?"}],"relationships":[{"name":"teams","renamedFrom":["team"],"destination":"Team","cardinality":"many","inverse":"members","deleteRule":"nullify"}]},
   {"name":"Team","attributes":[{"name":"name","type":"String"}],"relationships":[{"name":"members","destination":"Person","cardinality":"many","inverse":"teams","deleteRule":"nullify"}]}]}
to: |  # The schema after, with a bare name for what stays as it was. Do not edit it.
  {"formatVersion":1,"schema":"Contacts",
  "entities":[
   {"name":"Person","attributes":[{"name":"familyName","type":"String"},{"name":"givenName","type":"String"},{"name":"isFavorite","type":"Bool","default":false},{"name":"phoneNumber","renamedFrom":["phone","mobile"],"type":"String?"}],"relationships":[{"name":"teams","renamedFrom":["team"],"destination":"Team","cardinality":"many","inverse":"members","deleteRule":"nullify"}]},
   {"name":"Team","attributes":[{"name":"name","type":"String"}],"relationships":[{"name":"members","destination":"Person","cardinality":"many","inverse":"teams","deleteRule":"nullify"}],"unique":[["name"]]}]}
