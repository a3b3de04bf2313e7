after: no-mood
format: 2

changes:  # For the reader only.
  - destructive: entity Draft is removed, with its objects

repair:  # SQL statements that run first, on the old tables.

set:  # Entity.property: an SQL expression over the old row.

allow:  # The destructive changes that you accept.
  - entity-removed:Draft

assume:  # The conditional changes that every user's store is known to meet.

cascade:  # What a removed entity owns: delete or keep.
  Draft.photos: delete

from: |  # The schema before. Do not edit it.
  {"formatVersion":1,"schema":"Diary",
  "entities":[
   {"name":"Draft","inherits":"Entry"},
   {"name":"Entry","attributes":[{"name":"text","type":"String"}],"relationships":[{"name":"photos","destination":"Photo","cardinality":"many","inverse":"entry","deleteRule":"cascade"}]},
   {"name":"Photo","relationships":[{"name":"entry","destination":"Entry","cardinality":"optional","inverse":"photos","deleteRule":"nullify"}]}]}
to: |  # The schema after, with a bare name for what stays as it was. Do not edit it.
  {"formatVersion":1,"schema":"Diary",
  "entities":[
   "Entry","Photo"]}
